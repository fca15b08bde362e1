// The only ways in which text reaches the user. None lets a program's bytes control the terminal.
#pragma once

#include <glib.h>
#include <stdio.h>

enum style { STYLE_PLAIN, STYLE_ERROR, STYLE_WARNING, STYLE_GOOD };

// Writes to standard output.
void terminal_print(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Writes the one line "label: text", in colour if the stream is a terminal and NO_COLOR is unset.
void terminal_say(FILE *stream, enum style style, const char *label, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

// Passes a program's output on as it arrives. `terminal_end_echo` finishes its last line.
void terminal_echo(const char *bytes, size_t length);
void terminal_end_echo(void);

// The stream's width in columns, or a default.
size_t terminal_width(FILE *stream);

// Whether the stream is a terminal that obeys escape sequences.
gboolean terminal_is_capable(FILE *stream);
