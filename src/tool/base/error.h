// Errors travel as GErrors whose message is the one line that the user reads.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Sets `*error` unless an earlier error is there.
void error_record(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The same as an expression that is false, for `return error_set(...)`.
#define error_set(...) (error_record(__VA_ARGS__), false)
