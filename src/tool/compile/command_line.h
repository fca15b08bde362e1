// What a compiler's command line asks for.
#pragma once

#include "tool/base/error.h"
#include "tool/base/scoped.h"

struct source {
    const char *name, *language; // the second as -x has it
};

struct command_line {
    GPtrArray *words;   // to pass on, ended by NULL
    GPtrArray *flags;   // those of `words` that bear on preprocessing
    GArray *sources;    // of struct source: the C and C++ to compile
    const char *output; // or NULL
    bool has_input;     // it is no mere query, such as --version
    bool makes_code;    // it goes further than preprocessing and checking
    bool links;         // into a program or a shared library
    bool instruments;   // the user has not said -fno-sanitize=thread
};

// Refuses what cannot work under Heddle, such as -static.
struct command_line *command_line_read(const char *const *arguments, GError **error);
void command_line_free(struct command_line *line);
DEFINE_SCOPED(command_line, command_line_free)

// Whether a file's name says that it is C, or C++.
bool command_line_is_c(const char *name);
bool command_line_is_cxx(const char *name);
