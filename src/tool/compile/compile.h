// The system's compiler, with instrumentation, Heddle's headers and its library.
#pragma once

#include "tool/base/error.h"

enum language { LANGUAGE_C, LANGUAGE_CXX };

// Runs the compiler on a command line that does not include its name. Returns its exit status, or
// -1 with an error if it could not be run.
int compile_run(enum language language, const char *const *arguments, GError **error);
