// Whether one trace has all that is worth keeping of another. When in doubt, it has not.
#pragma once

#include "tool/trace/trace.h"

// They fail at the same places, on the same input. Between builds, lines may have moved.
bool likeness_of_failures(const struct trace *a, const struct trace *b);

// They are one schedule of one build.
bool likeness_of_runs(const struct trace *a, const struct trace *b);
