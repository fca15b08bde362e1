// The failures that a folder holds for one command.
#pragma once

#include "tool/launch/target.h"
#include "tool/search/summary.h"

struct saved {
    char *path;
    struct trace *trace;
    bool is_ours; // it ran the same arguments; any other is of a program with the same name
};

// The traces that bear the program's name, newest first, as `struct saved`. It passes over any that
// cannot be read, and clears `*is_whole` if there are more than it can read in a moment, or more
// than `most_bytes` of them.
GArray *saved_load(const char *folder, const struct target *target, uint64_t most_bytes,
                   bool *is_whole);

// Moves each finding's new trace into the place of an earlier one of the same failure. After a
// search that `is_seeded`, only one with the same seed gives way.
void saved_supersede(const char *folder, const struct target *target, bool is_seeded,
                     struct summary *summary);
