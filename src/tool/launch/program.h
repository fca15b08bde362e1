// What can be learned about a program from its file, without running it.
#pragma once

#include "tool/base/error.h"

// Finds `name` as a shell in `directory` would, and checks that Heddle can control it. Returns its
// absolute path, or NULL.
char *program_find(const char *name, const char *directory, GError **error);

bool program_is_script(const char *path);

// The build id in hexadecimal, interned; empty if the file has none.
const char *program_build_id(const char *path);
