// The processor's cycle counter: a clock that programs read with no call.
#pragma once

#include <stdbool.h>

// Makes the calling thread's next reading raise SIGSEGV.
void cycles_forbid(void);

// Undoes that. True if readings were forbidden.
bool cycles_allow(void);
