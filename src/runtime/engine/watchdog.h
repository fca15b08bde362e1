// The watchdog for loops with no call in them.
//
// A timer samples the running worker. If it has taken no step, and its registers and all memory
// come back to earlier states, it is waiting for another worker, and is made to take a step. Where
// in the loop that happens does not matter, so it replays. A loop that never repeats is preempted
// only after a long time. The same timer ends a run that takes too much memory.
#pragma once

#include <signal.h>
#include <stdbool.h>

enum { WATCHDOG_SIGNAL = 64 };

// Starts the timer, which a fork stops.
void watchdog_start(void);
void watchdog_stop(void);

// To be called for a SIGSYS that is not the guard's. True if the watchdog sent it, in which case
// the worker has now taken its step.
bool watchdog_preempt(void *context);

// Whether the signal that a handler was given is the timer's, which has then been dealt with.
bool watchdog_tick(const siginfo_t *info, void *context);
