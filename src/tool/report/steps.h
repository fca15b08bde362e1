#pragma once

#include "tool/trace/trace.h"

// Prints the end of a run in at most `height` rows: a column for each worker, or a list if those
// would not fit the terminal.
void steps_print(const struct trace *trace, size_t height);
