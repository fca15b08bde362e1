// Lines of text for people, put together before they are shown so that they can be counted.
// Whatever is added stays text, on the line that it is added to.
#pragma once

#include "tool/report/terminal.h"

#include <stdbool.h>

struct sheet {
    GString *text;
    size_t width;  // that tables should keep to
    size_t height; // lines so far
    bool has_colour;
};

// For a stream, or with NULL for a file.
struct sheet sheet_new(FILE *stream);

// An empty one for the same place.
struct sheet sheet_like(const struct sheet *other);

void sheet_clear(struct sheet *sheet);
typedef struct sheet scoped_sheet;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scoped_sheet, sheet_clear)

// Adds to the current line, and returns how many columns that took.
size_t sheet_add(struct sheet *sheet, enum style style, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void sheet_end_line(struct sheet *sheet);

#define sheet_line(sheet, ...) (sheet_add(sheet, STYLE_NONE, __VA_ARGS__), sheet_end_line(sheet))

// Adds the line "label: text", whole however long it is.
void sheet_say(struct sheet *sheet, enum style style, const char *label, const char *text);

void sheet_append(struct sheet *sheet, const struct sheet *more);
