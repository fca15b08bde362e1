// The only ways in which text reaches the user. None lets a program's bytes control the terminal.
#pragma once

#include <glib.h>
#include <stdio.h>

enum style { STYLE_NONE, STYLE_PLAIN, STYLE_FAINT, STYLE_ERROR, STYLE_WARNING, STYLE_GOOD };

// Writes to standard output.
void terminal_print(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Writes the one line "label: text", in colour if the stream is a terminal and NO_COLOR is unset.
void terminal_say(FILE *stream, enum style style, const char *label, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

// Passes a program's output on as it arrives. `terminal_end_echo` finishes its last line.
void terminal_echo(const char *bytes, size_t length);
void terminal_end_echo(void);

// Appends text that is already safe, in a style.
void terminal_paint(GString *out, enum style style, const char *text);
gboolean terminal_has_colour(FILE *stream);

// The width in columns of a stream that is a terminal; otherwise COLUMNS, or a default. For NULL,
// the default.
size_t terminal_width(FILE *stream);

// Whether the stream is a terminal that obeys escape sequences.
gboolean terminal_is_capable(FILE *stream);
