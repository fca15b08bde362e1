// Makes a trace of a run, while the program's files are still there to name its addresses.
#pragma once

#include "tool/launch/run.h"
#include "tool/launch/target.h"
#include "tool/trace/trace.h"

// Without a story, which only a replay has, the trace has choices but no steps.
struct trace *trace_capture(const struct target *target, const struct run *run,
                            const struct story *story);
