// The threads that run created workers.
//
// It keeps as many running as there are cores. A thread that blocks in the library is replaced at
// once, and one that blocks or computes elsewhere as soon as that holds up the queue. Threads that
// find nothing to do for a while end.
//
// It also counts the *busy* workers, which are those that heddle_settle waits for.
#pragma once

#include "library/base.h"

struct job {
    // False if the worker is no longer busy: it is complete, or waits with no timeout.
    bool (*run)(struct job *job);
    struct job *next;
};

// `rouses` says that the worker was not busy.
void pool_submit(struct job *job, bool rouses);

// Bracket a job's wait. If it `rests`, whoever ends the wait must first call pool_rouse.
void pool_block(bool rests);
void pool_unblock(void);
void pool_rouse(void);

void pool_settle(void);
