// Monitors' temperatures.
//
// A hot monitor warms by one degree a *round*, which ends once every worker that could step during
// it, or was asleep, has stepped. Rounds are read off the schedule itself, whatever made it. So no
// strategy, replay or shrinking can reach the threshold by starving the worker that would cool it.
#pragma once

#include "runtime/machine/base.h"

void liveness_begin_run(void);

// Fails if a monitor is hot.
void liveness_check_end(void);
