// A program that is given to `heddle test` as one source file.
#pragma once

#include "tool/base/error.h"
#include "tool/base/scoped.h"

struct source_build {
    char **command; // the one given, with the binary in place of the source
    char *folder;   // the binary's own, inside the folder for traces
    bool keep;      // a trace needs the binary
};

bool source_is_named(const char *program);

// Builds `command[0]` under the folder `out`.
struct source_build *source_build(const char *const *command, const char *out, GError **error);

// Removes the binary, unless it is to be kept.
void source_build_close(struct source_build *build);
DEFINE_SCOPED(source_build, source_build_close)
