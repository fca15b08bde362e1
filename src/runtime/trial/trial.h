// The runtime's end of a trial: see channel/trial.h. All of its state is in the job, so a trial
// carries on across the death of a runner.
#pragma once

#include "runtime/strategy/strategy.h"

// Returns when there is a run to make, having first answered and awaited the tool if need be.
void trial_await_run(void);

const struct strategy *trial_begin_run(void);
void trial_end_run(void);

// For a program that has just started. If a script execed it, the script's run does not count.
void trial_enter_program(void);
