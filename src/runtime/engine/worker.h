// Workers: whatever can take steps, be it a thread or something lighter.
#pragma once

#include "runtime/engine/portrait.h"
#include "runtime/engine/seats.h"
#include "runtime/machine/fiber.h"

#define NEVER UINT64_MAX

// Why a worker was scheduled.
enum wake {
    WAKE_READY,
    WAKE_TIMEOUT,
    WAKE_INTERRUPT, // its front end has attended to it, so whatever it saw before may have changed
};

typedef bool predicate(void *context);

struct worker {
    _Alignas(64) struct step step; // the next one; while the worker runs, the one that it is taking
    struct fiber fiber;
    struct queue *queue; // where it waits, if anywhere
    enum wake wake;
    int32_t id; // the thread id that the program sees

    predicate *is_ready; // with `context`, what it awaits in its queue, or NULL
    void *context;
    uint64_t deadline;
    uintptr_t frame; // at its last slow pick: the end of the stack that stays as it is meanwhile

    uint32_t serial;   // its place in the order of creation
    uint32_t children; // how many workers it has created
    uint64_t name;     // a hash of its ancestry, which is the same in every run
    uint64_t stamp;    // for the race detector's fast path: see memory/shadow.h

    uint64_t chain; // the name of the first in its chain of continuations, often itself
    struct portrait portrait;
};

extern HIDDEN struct worker workers[MAX_SEATS];

INLINE uint32_t worker_seat(const struct worker *worker) {
    return worker->fiber.seat;
}

// The object by which steps refer to a worker.
INLINE uintptr_t worker_object(const struct worker *worker) {
    return WORKER_OBJECT + worker->serial;
}

// A new worker, enabled, that will call `entry`; NULL if there is no room for one. `routine` is the
// program's code that it will run. The entry must call worker_begin first and worker_finish last.
// One that `continues` joins the chain of the running worker.
struct worker *worker_create(const struct fiber_request *request, void (*entry)(void),
                             uintptr_t routine, bool continues);

void worker_begin(void);
_Noreturn void worker_finish(void);

// Frees a seat whose worker has finished, or is about to.
void worker_release(struct worker *worker);

// The worker with a thread id, if it has not finished.
struct worker *worker_find(int32_t id);

// Drops every unfinished worker but `survivor`, which may be NULL.
void worker_drop_others(const struct worker *survivor);
