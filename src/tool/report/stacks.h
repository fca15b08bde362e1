// Stacks in a report, which has room only for the user's own frames.
#pragma once

#include "tool/report/sheet.h"
#include "tool/trace/trace.h"

// A line for each of up to `limit` callers of the stack's place.
void stacks_add_callers(struct sheet *sheet, const struct trace *trace, uint32_t stack,
                        size_t limit);

// The stack's place and its callers, on one line for as far as they fit.
void stacks_add_line(struct sheet *sheet, const struct trace *trace, uint32_t stack);

// Whether any stack has a source line of the user's.
bool stacks_have_lines(const struct trace *trace);
