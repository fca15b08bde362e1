// Picks the asides of a story that are worth keeping in a trace.
#pragma once

#include "tool/trace/tables.h"

struct asides;

// A story that has loads and stores shows that the trace's program is not plain.
struct asides *asides_open(struct trace *trace, struct tables *tables, const struct story *story);
void asides_close(struct asides *asides);
DEFINE_SCOPED(asides, asides_close)

// Enters those that came before this many choices had been exceeded, and moves the tables on to
// then.
void asides_enter(struct asides *asides, uint64_t choices);
