// The runtime's end of the channel to the tool.
#pragma once

#include "channel/channel.h"
#include "runtime/machine/layout.h"

static struct search *const search = (struct search *)LAYOUT_SEARCH;
static struct job *const job = (struct job *)LAYOUT_JOB;

// A private copy of `search->plan`.
extern HIDDEN struct plan plan;

// Whether runs are of a trace's model, which nothing that they learn may change.
INLINE bool link_follows_trace(void) {
    return plan.replay || plan.trials;
}

// Descriptors that the runtime keeps besides the channel's. The program cannot close any of them.
enum {
    LINK_FD_INPUT_PIPE = CHANNEL_FD_END, // what the tool gave as 0 and 1, kept across an exec
    LINK_FD_OUTPUT_PIPE,
    LINK_FD_PAGEMAP,
    LINK_FD_STANDARD, // copies of 0, 1 and 2
    LINK_FD_END = LINK_FD_STANDARD + 3,
};

INLINE bool link_owns(long descriptor) {
    return descriptor >= CHANNEL_FD_SEARCH && descriptor < LINK_FD_END;
}

void link_open(void);

// Whether the channel's descriptors survive an exec.
void link_bequeath(bool survive);

// For a child of the program: what it writes to the channel from now on reaches nobody.
void link_sever(void);

// Gives up the job. `error` is a result of KERNEL, or 0.
_Noreturn void link_break(const char *message, long error);
