// Futexes, which are emulated, since the kernel knows nothing of fibers.
#pragma once

#include "runtime/posix/system/call.h"

call_handler futex_call;

// Within the current step.
void futex_wake_all(uint32_t *word);
