#pragma once

#include "tool/base/error.h"

// Writes a file that the user has named, making its folder if need be. It writes in place and not
// by renaming, as the path may be /dev/stdout or a pipe.
bool file_write(const char *path, const char *text, GError **error);
