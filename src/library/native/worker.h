// Workers outside a test. Locks are taken in this order: the section's, a worker's, the pool's and
// the clock's.
#pragma once

#include "library/native/clock.h"
#include "library/native/pool.h"

enum worker_state {
    WORKER_NEW,
    WORKER_RUNNING, // or in the pool's queue
    WORKER_BLOCKED, // on its thread
    WORKER_IDLE,    // on none
};

// A record is never freed, only given a new id, so a stale id is safe to look up.
struct worker {
    _Alignas(64) pthread_mutex_t lock;
    heddle_id id;
    bool is_complete;
    _Atomic enum worker_state state;
    uint64_t deadline; // of its wait

    struct heddle_message *inbox, **inbox_end;
    const struct heddle_pattern *pattern; // that it waits for, or NULL
    struct heddle_message *delivery;      // that ended the wait

    // Used only by the worker itself, once it has started.
    struct job job;
    void (*routine)(void *); // until it is called
    void (*next)(void *, struct heddle_message *);
    void *argument;
    const struct heddle_pattern *next_pattern;
    uint64_t next_timeout;
    uint32_t spin_pause, spins_to_skip;

    void *record; // see heddle_worker_attach
    void (*finish)(void *record);
    bool is_created; // and not a thread of the program's own
    struct alarm alarm;
    pthread_cond_t woken;
    struct worker *next_vacant;
};

struct worker *worker_self(void);

// Locks and gives the worker with an id, or NULL if that is complete.
struct worker *worker_lock(heddle_id id);

// These need the worker's lock.

// Blocks the calling worker until worker_wake or the deadline.
void worker_block(struct worker *self, uint64_t deadline);

// Ends the wait of a blocked or idle worker, or starts a new one.
void worker_wake(struct worker *worker);
