// Reading memory that the program may have damaged or unmapped.
#pragma once

// Calls a function, and returns early if it faults. The engine must be muted meanwhile, or the
// fault would go to the program's handler.
void venture_call(void (*function)(void *), void *argument);

// To be called first on any fault. It does not return if a venture caused it.
void venture_recover(void);
