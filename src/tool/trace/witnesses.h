// The two sides of a race or a use after free, from a replay's story into a trace.
#pragma once

#include "tool/trace/tables.h"

// The trace must have its workers already.
void witnesses_capture(struct trace *trace, struct tables *tables, const struct story *story);
