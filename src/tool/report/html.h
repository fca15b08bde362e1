// A trace as one page that needs nothing else. Its parts are in page/.
#pragma once

#include "tool/trace/trace.h"

// `path` is where the trace is.
char *html_render(const struct trace *trace, const char *path);
