// The report of one failure, which fits one screen.
#pragma once

#include "tool/report/sheet.h"
#include "tool/trace/trace.h"

// What failed, where, and the steps that led to it; then the run's output, if `with_output`.
void failure_add(struct sheet *sheet, const struct trace *trace, bool with_output);
void failure_print(const struct trace *trace, bool with_output);

// How the failure was found, and how to repeat it from the trace at `path`, unless that is NULL.
void failure_add_origin(struct sheet *sheet, const struct trace *trace, const char *path);
void failure_print_origin(const struct trace *trace, const char *path);
