// A place in the program, in the terms of its source. Strings are interned, and empty if unknown.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct frame {
    const char *function;
    const char *file; // absolute if the compiler said where it ran
    uint32_t line;
    const char *module; // the base name of the executable or library
    uint64_t offset;    // within the module
    bool system;        // in a system library or header, and so not the user's own code
};

// How well a frame tells users where their own code stood: higher is better.
static inline int frame_relevance(const struct frame *frame) {
    return frame->system ? 0 : *frame->file ? 2 : 1;
}

bool frame_is_lambda(const struct frame *frame);
bool frame_is_test_framework(const struct frame *frame);

// "shop.c:31", or "shop+0x11a9" without debug information.
char *frame_position(const struct frame *frame);

// "shop.c:31 in main".
char *frame_describe(const struct frame *frame);
