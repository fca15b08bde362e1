// How a run ends, and what it leaves for the tool.
#pragma once

#include "runtime/engine/engine.h"

// Where a failure happened, and with what status. Zeroed fields mean nothing.
struct failure_place {
    const char *file;
    uint32_t line;
    int32_t status;  // of the exit, or the number of the signal
    uintptr_t fault; // the instruction that faulted
};

_Noreturn void run_exit(int status);
_Noreturn void run_fail(enum failure_kind kind, const char *format, ...) PRINTF(2, 3);
_Noreturn void run_fail_at(enum failure_kind kind, const struct failure_place *place,
                           const char *format, ...) PRINTF(3, 4);

// End a run with no verdict: at the step limit, or for the reason that a caveat gives.
_Noreturn void run_cut(void);
_Noreturn void run_abandon(enum caveat_kind reason);

// Ends a run that turns out to be of no use.
_Noreturn void run_discard(void);

// Ends a replay that cannot follow its next cue.
_Noreturn void run_diverge(const char *format, ...) PRINTF(1, 2);

// Records a caveat, with the running worker's stack, unless it is already known.
void run_caveat(enum caveat_kind kind, const char *detail);

// The running worker's stack: see unwind_stack.
void run_take_stack(struct stack *stack, uintptr_t fault);

// For a child that the program forked. The calling worker carries on alone, under a scheduler that
// records nothing, and the process ends for real.
void run_detach(void);
bool run_is_detached(void);
