// Traces as text: see docs/traces.md.
#pragma once

#include "tool/trace/trace.h"

#include <stdio.h>

// Check the stream for errors afterwards.
void trace_write(const struct trace *trace, FILE *stream);

// Accepts any bytes. An error's message continues a sentence that begins with the file's name.
struct trace *trace_read(FILE *stream, GError **error);
