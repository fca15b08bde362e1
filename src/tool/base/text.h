// Text for people to read. Functions that return `char *` allocate it.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Appends bytes so that a terminal shows them and obeys none: control characters other than
// newline and tab, and invalid UTF-8, become \xNN. If `more` bytes may follow, a character that is
// cut off at the end is left for later. Returns how many bytes it took.
size_t text_append_safe(GString *out, const char *bytes, size_t length, bool more);

// The one lasting copy of a string, so that equal strings are equal pointers; NULL for NULL.
const char *text_intern(const char *text);

// Safe text on one line of at most `width` characters.
char *text_line(const char *text, size_t width);

// Words as a shell would need them typed.
char *text_command(const char *const *words);

// The candidate that `word` is most likely a misspelling of, or NULL if none is close.
const char *text_nearest(const char *word, const char *const *candidates, size_t count);

// A number with thousands separators. The buffer lasts to the end of the enclosing block.
enum { TEXT_COUNT_BYTES = 27 };
const char *text_format_count(char buffer[static TEXT_COUNT_BYTES], uint64_t count);
#define text_count(count) text_format_count((char[TEXT_COUNT_BYTES]){0}, count)

// The same for an estimate, to two figures: "1,200,000", or "3.4e+15".
const char *text_format_magnitude(char buffer[static TEXT_COUNT_BYTES], double estimate);
#define text_magnitude(estimate) text_format_magnitude((char[TEXT_COUNT_BYTES]){0}, estimate)

static inline const char *text_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
