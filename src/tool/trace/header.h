// A trace's header: all of it but the events.
#pragma once

#include "tool/trace/schema.h"
#include "tool/trace/trace.h"

extern const struct schema header_schema;

// Whether a header that has been read keeps the promises of `struct trace`.
bool header_is_consistent(const struct trace *trace);
bool header_has_step(const struct trace *trace, const struct trace_step *step);
