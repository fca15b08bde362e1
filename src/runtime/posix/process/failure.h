// Failed assertions and fatal signals.
#pragma once

#include <signal.h>
#include <sys/ucontext.h>

// The running thread dies of a signal. `context` is NULL unless it faulted.
_Noreturn void failure_by_signal(const siginfo_t *info, const ucontext_t *context);
