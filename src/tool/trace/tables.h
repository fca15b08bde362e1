// Fills a trace's tables from a run's addresses, entering each thing once. A function that is named
// for a table returns an index into it.
#pragma once

#include "tool/base/scoped.h"
#include "tool/symbols/objects.h"
#include "tool/trace/trace.h"

struct tables;

// `trace` must be new. `modules` holds `struct module`s. `story` may be NULL.
struct tables *tables_open(struct trace *trace, GArray *modules, const struct story *story);
void tables_close(struct tables *tables);
DEFINE_SCOPED(tables, tables_close)

uint32_t tables_stack(struct tables *tables, const struct stack *stack);

// The same for a stack of the story's, by any index.
uint32_t tables_story_stack(struct tables *tables, uint32_t index);

// A text of the story's, by any offset, interned.
const char *tables_story_text(const struct tables *tables, uint32_t offset);

uint32_t tables_label(struct tables *tables, const char *text);

// Workers that a step acts on must be in the trace already.
struct trace_step tables_step(struct tables *tables, const struct step *step, uint32_t stack);

// The name of the function that starts at `address`.
const char *tables_function(struct tables *tables, uintptr_t address);

// Gives an event the flags and values of one whose step has just been entered.
void tables_values(struct tables *tables, const struct event *seen, struct trace_event *event);

// What holds a byte, if it is global or in a variable that holds the object of an earlier step.
struct scalar tables_shared_scalar(struct tables *tables, uintptr_t address);

// See objects_advance.
void tables_advance(struct tables *tables, uint64_t moment);

struct symbols *tables_symbols(const struct tables *tables);
const struct objects *tables_objects(const struct tables *tables);

// Enters the heap blocks and source files that the other tables have come to refer to.
void tables_finish(struct tables *tables);
