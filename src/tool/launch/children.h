// The processes that heddle starts, and the one loop that waits for them and for signals.
//
// From the first start on, heddle takes Ctrl-C, SIGTERM and SIGHUP only as WAKEUP_INTERRUPT.
#pragma once

#include "tool/base/error.h"

#include <sys/types.h>

enum { CHILD_TAIL_BYTES = 4096 };

struct child {
    pid_t pid;  // of its keeper; 0 unless it is running
    int status; // from wait, once it has ended
    int output; // the pipe that is its standard output and error
    size_t tail_length;
    char tail[CHILD_TAIL_BYTES];                    // the end of what came through that pipe
    void (*echo)(const char *bytes, size_t length); // if set, is given all of it
};

// From now on, interrupts are kept for `children_wait`, and a write to a closed pipe only fails.
// Starting a child does this too.
bool children_prepare(void);

// Forks a child under a keeper (see keeper.h), and it calls `become(context)` to exec. If that
// returns, the child prints errno and exits.
bool children_start(struct child *child, void (*become)(void *), void *context, GError **error);

enum wakeup { WAKEUP_EXIT, WAKEUP_BELL, WAKEUP_DEADLINE, WAKEUP_INTERRUPT };

// Drains the children's output until one of them ends, `bell` is readable (-1 for none), the
// deadline comes or the user interrupts.
enum wakeup children_wait(int bell, double deadline);

// Ends every child and all that they left behind.
void children_stop(void);

// For a process that is about to exec: takes signals as it did before the first start.
void children_restore_signals(void);

// The read end of a pipe that has no writer, or -1.
int children_empty_input(void);
