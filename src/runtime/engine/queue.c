#include "runtime/engine/queue.h"

#include "runtime/machine/layout.h"

struct queue *queue_buckets[1 << QUEUE_BUCKET_BITS];

// Queues outlive runs. Between runs all are empty, and an empty one serves any object.
static struct queue *allocate_queue(void) {
    enum { BATCH = 256 };
    static struct queue *next, *end;
    if (next == end) {
        next = layout_reserve(BATCH * sizeof *next);
        end = next + BATCH;
    }
    return next++;
}

struct queue *queue_find_slowly(struct queue **bucket, uintptr_t object) {
    struct queue *empty = NULL;
    for (struct queue *queue = *bucket; queue; queue = queue->next) {
        if (queue->object == object)
            return queue;
        if (!empty && !queue->length)
            empty = queue;
    }
    if (!empty) {
        empty = allocate_queue();
        empty->next = *bucket;
        *bucket = empty;
    }
    empty->object = object;
    return empty;
}

static bool recheck(const struct seats *waiters) {
    bool enabled_any = false;
    FOR_EACH_SEAT (seat, waiters) {
        const struct worker *worker = &workers[seat];
        if (!worker->is_ready)
            continue;
        bool is_ready = worker->is_ready(worker->context);
        enabled_any |= is_ready && !seats_has(&engine_sets.ready, seat);
        seats_assign(&engine_sets.ready, seat, is_ready);
    }
    return enabled_any;
}

bool queue_recheck(uintptr_t object) {
    const struct queue *queue = queue_of(object);
    return queue->length && recheck(&queue->members);
}

bool queue_recheck_all(void) {
    return recheck(&engine_sets.live);
}
