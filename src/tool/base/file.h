#pragma once

#include "tool/base/error.h"

// Writes a file that the user has named, making its folder if need be. It writes in place and not
// by renaming, as the path may be a device or a pipe. "-" is standard output.
bool file_write(const char *path, const char *text, GError **error);

// Whether `path` holds an ELF file or a script.
bool file_is_program(const char *path);
