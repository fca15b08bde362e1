// The system-call guard. Once it is armed, any system call outside kernel.h raises SIGSYS instead
// (Syscall User Dispatch, Linux 5.11).
#pragma once

#include "runtime/machine/base.h"

enum { GUARD_SIGNAL_CODE = 2 }; // `si_code` of such a SIGSYS

// Arms the calling thread, which a fork or an exec disarms. False if the kernel cannot.
bool guard_arm(void);

// Lets calls through, or stops doing so, while the runtime itself uses libc.
void guard_suspend(bool suspended);
