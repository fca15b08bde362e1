// The real signals: the guard's, the watchdog's and faults. All others stay blocked in the kernel,
// and are fetched between steps.
#pragma once

#include <signal.h>
#include <stdbool.h>

// Installs the handlers and arms the guard. False if the kernel has no guard.
bool traps_install(void);

// What a new fork must do again.
void traps_rearm(void);

// Fetches one signal that has come from outside. False if there is none.
bool traps_take_deferred(siginfo_t *info);
