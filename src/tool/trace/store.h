// Traces in the file system.
#pragma once

#include "tool/trace/trace.h"

// Saves a trace as FOLDER/PROGRAM-N.trace with the first N that is free, and returns that path.
// The file appears whole or not at all.
char *trace_save(const struct trace *trace, const char *folder, GError **error);

// Puts a trace in place of a saved one, which stays as it is if that fails.
bool trace_replace(const struct trace *trace, const char *path, GError **error);

// The paths of all that are named as trace_save would name a trace of `program`.
GPtrArray *trace_list(const char *folder, const char *program);

struct trace *trace_load(const char *path, GError **error);
