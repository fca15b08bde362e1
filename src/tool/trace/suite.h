// What GoogleTest, Catch2 or cmocka has said of its tests, read from the program's output.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Strings are interned, and empty if unknown. Offsets are into the output, and 0 if unknown.
struct suite_test {
    const char *name;
    const char *message, *file; // of its first failed check
    uint32_t line;
    size_t started, failed; // the ends of the lines that said so
};

struct suite {
    struct suite_test failed;  // the first to fail
    struct suite_test running; // one that started and did not end
};

struct suite suite_read(GBytes *output);

// Catch2 numbers the functions of its tests, so their names are taken from the source.
bool suite_is_numbered_test(const char *function);
const char *suite_name_numbered_test(const char *file, uint32_t line);
