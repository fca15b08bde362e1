// The program under test: all that its launches have in common.
#pragma once

#include "channel/channel.h"
#include "tool/base/error.h"
#include "tool/base/scoped.h"

#include <stdint.h>

struct suppression {
    const char *glob; // interned
    enum muting muting;
};

struct target {
    char *path, *directory;
    char **command;
    char **environment; // the user's, as it was when the target was opened
    bool binds_lazily;  // it does not start under LD_BIND_NOW
    GArray *suppressions;
    int runtime, spool; // see `enum channel_descriptor`
};

// `directory` is where it runs; NULL means here.
struct target *target_open(const char *const *command, const char *directory, GError **error);
void target_close(struct target *target);
DEFINE_SCOPED(target, target_close)

// The NAME=VALUE settings that bring the runtime into the program.
char **target_settings(const struct target *target);

// Fills the spool of standard input, and reads back up to `length` bytes of it.
bool target_set_input(const struct target *target, GBytes *input, GError **error);
GBytes *target_input(const struct target *target, uint64_t length);
