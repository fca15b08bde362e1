// Generated tests of a concurrent data structure. List its operations, and Heddle calls them from
// several threads, then looks for an order of the same calls, one at a time, that gives the same
// results and keeps every call after those that had returned before it began.
#pragma once

#include <heddle/heddle.h>

// What an operation returns if it has no result.
#define HEDDLE_NO_RESULT INT64_MIN

// It must not block for ever, and its result must depend only on the calls before it: an address
// or a random number will not do.
struct heddle_operation {
    const char *name;
    int64_t (*call)(void *object, int64_t argument);
    uint32_t arguments; // the argument is from 1 to this, or 0 if this is 0
};

struct heddle_structure {
    void *(*create)(void);                     // a new, empty one each time
    void (*destroy)(void *object);             // may be NULL
    const struct heddle_operation *operations; // ended by one with no name

    // What to compare with, if not the structure itself. It has the same operations in that order.
    const struct heddle_structure *model;

    uint32_t threads, calls; // calls by each thread; both are 3 if left 0
};

enum {
    HEDDLE_MAX_THREADS = 64,
    HEDDLE_MAX_CALLS = 1000,
    HEDDLE_LONE_CALLS = 2, // that the caller makes before the threads start, and again afterwards
};

// Runs one generated test, which fails as an assertion on this line if there is no such order.
// Every call is a HEDDLE_OP, and is picked by heddle_choose.
#define HEDDLE_CHECK_LINEARIZABLE(structure)                                                       \
    heddle_check_linearizable(structure, __FILE__, __LINE__)

HEDDLE_API void heddle_check_linearizable(const struct heddle_structure *structure,
                                          const char *file, int line);
