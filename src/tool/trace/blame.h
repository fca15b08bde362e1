// Works out what a failure is to be called, and which line of the user's it points at.
#pragma once

#include "tool/launch/run.h"
#include "tool/trace/tables.h"

// Fills in `trace->failure`, once the trace has its workers and events. `story` may be NULL.
void blame_assign(struct trace *trace, struct tables *tables, const struct run *run,
                  const struct story *story);
