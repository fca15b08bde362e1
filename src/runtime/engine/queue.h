// Blocking and waking. A worker whose next step needs an object waits in that object's queue, and
// is enabled exactly while the step could be taken.
#pragma once

#include "runtime/engine/engine.h"

struct queue {
    uintptr_t object;
    struct queue *next; // in its bucket
    uint32_t length;
    struct seats members;
};

enum { QUEUE_BUCKET_BITS = 10 };

extern HIDDEN struct queue *queue_buckets[1 << QUEUE_BUCKET_BITS];

struct queue *queue_find_slowly(struct queue **bucket, uintptr_t object);

// An object's queue. If it is empty, it is good only until the next call.
INLINE struct queue *queue_of(uintptr_t object) {
    struct queue **bucket = &queue_buckets[object * HASH_SPREAD >> (64 - QUEUE_BUCKET_BITS)];
    if (LIKELY(*bucket && (*bucket)->object == object))
        return *bucket;
    return queue_find_slowly(bucket, object);
}

INLINE void queue_join(struct queue *queue, struct worker *worker, bool enabled) {
    worker->queue = queue;
    queue->length++;
    seats_add(&queue->members, worker_seat(worker));
    seats_assign(&engine_sets.ready, worker_seat(worker), enabled);
}

INLINE void queue_leave(struct worker *worker) {
    worker->queue->length--;
    seats_remove(&worker->queue->members, worker_seat(worker));
    worker->queue = NULL;
}

// Enables or disables all the members at once.
INLINE void queue_open(const struct queue *queue) {
    seats_add_all(&engine_sets.ready, &queue->members);
}

INLINE void queue_close(const struct queue *queue) {
    seats_remove_all(&engine_sets.ready, &queue->members);
}

// Ends a member's wait for good, whatever its deadline. It is then enabled.
INLINE void queue_dismiss(struct worker *worker) {
    queue_leave(worker);
    worker->is_ready = NULL;
    seats_remove(&engine_sets.timed, worker_seat(worker));
    seats_add(&engine_sets.ready, worker_seat(worker));
}

// Waits in a queue to take the announced step, starting out `enabled` or not.
INLINE enum wake queue_wait(struct queue *queue, bool enabled, uint64_t deadline) {
    struct worker *self = engine.current;
    queue_join(queue, self, enabled);
    if (deadline != NEVER)
        engine_set_deadline(deadline);
    engine_schedule();
    if (deadline != NEVER)
        engine_clear_deadline();
    if (self->queue)
        queue_leave(self);
    self->is_ready = NULL;
    return UNLIKELY(self->wake) ? engine_take_wake() : WAKE_READY;
}

// Waits in `object`'s queue until a predicate holds. It is tested on any worker's stack, at each
// queue_recheck, and must have no effect.
INLINE enum wake queue_await(uintptr_t object, predicate *is_ready, void *context,
                             uint64_t deadline) {
    engine.current->is_ready = is_ready;
    engine.current->context = context;
    bool enabled = is_ready(context);
    return queue_wait(queue_of(object), enabled, deadline);
}

// To be called after anything that may change the predicates of `object`'s waiters. True if it
// enabled one.
bool queue_recheck(uintptr_t object);

// The same for every queue, after a change from outside the process.
bool queue_recheck_all(void);
