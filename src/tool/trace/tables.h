// Fills a trace's tables from a run's addresses, entering each thing once. Every function returns
// an index into the table that it is named for.
#pragma once

#include "tool/base/scoped.h"
#include "tool/symbols/symbols.h"
#include "tool/trace/trace.h"

struct tables;

// `trace` must be new. `modules` holds `struct module`s.
struct tables *tables_open(struct trace *trace, GArray *modules);
void tables_close(struct tables *tables);
DEFINE_SCOPED(tables, tables_close)

uint32_t tables_stack(struct tables *tables, const struct stack *stack);

uint32_t tables_label(struct tables *tables, const char *text);

// Workers that a step acts on must be in the trace already.
struct trace_step tables_step(struct tables *tables, const struct step *step, uint32_t stack);

// The name of the function that starts at `address`.
const char *tables_function(struct tables *tables, uintptr_t address);
