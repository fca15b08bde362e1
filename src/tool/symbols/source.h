// The program's source files, as they are on this machine now.
#pragma once

#include <glib.h>
#include <stdint.h>

// A file's lines, without line endings or a byte order mark. Empty if it cannot be read.
GPtrArray *source_read(const char *path);

// Lines count from 1. It is "" if there is no such line.
const char *source_line(const GPtrArray *lines, uint32_t number);

// Tells whether a file has changed. It is 0 for no lines.
uint64_t source_hash(const GPtrArray *lines);
