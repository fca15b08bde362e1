// A program that is given to `heddle test` as one source file.
#pragma once

#include "tool/base/error.h"
#include "tool/base/scoped.h"
#include "tool/launch/scratch.h"

struct source_build {
    char **command;         // the one given, with the binary in place of the source
    struct scratch *folder; // the binary's own, inside the folder for traces
};

bool source_is_named(const char *program);

// Builds `command[0]` under the folder `out`.
struct source_build *source_build(const char *const *command, const char *out, GError **error);

// For a trace that needs the binary. `build` may be NULL.
void source_build_keep(const struct source_build *build);

// Removes the binary, unless it is kept.
void source_build_close(struct source_build *build);
DEFINE_SCOPED(source_build, source_build_close)
