// The end of the process, which is the end of a run.
#pragma once

#include "runtime/posix/system/call.h"

// Must come before anything else registers an exit handler.
void exit_boot(void);

// If set, a successful exit begins with it. It is RUN_STATE.
extern HIDDEN void (*exit_prelude)(uintptr_t site);

// exit(3), as a step.
_Noreturn void exit_process(int status, uintptr_t site);

call_handler exit_call;
