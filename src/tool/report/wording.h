// What an act is called.
#pragma once

#include "tool/report/timeline.h"

// "signal ready: wakes 1.2", "read stock: 2" or "preempted before lock shelf".
char *wording_act(const struct timeline *timeline, const struct act *act);

// "waits to lock shelf", for a worker that is blocked at a step.
char *wording_wait(const struct timeline *timeline, const struct trace_step *step);
