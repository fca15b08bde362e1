// Barriers.
#include "runtime/posix/thread/wait.h"

// The start of what glibc's pthread_barrier_init fills in.
struct barrier {
    _Atomic unsigned arrived, round;
    unsigned count;
};

struct passage {
    struct barrier *barrier;
    unsigned round;
};

static bool is_open(void *context) {
    const struct passage *passage = context;
    return passage->barrier->round != passage->round;
}

EXPORT int pthread_barrier_wait(pthread_barrier_t *object) {
    struct barrier *barrier = (struct barrier *)object;
    engine_step(OP_BARRIER, (uintptr_t)barrier, CALLER);
    struct passage passage = {barrier, barrier->round};
    // A fast thread may reach the next round before a slow one has left this one.
    uintptr_t handover = (uintptr_t)barrier + passage.round % 2;
    order_release(handover);
    bool is_last = ++barrier->arrived == barrier->count;
    if (is_last) {
        barrier->arrived = 0;
        barrier->round++;
        // Any thread may now destroy the barrier, so the waiters must not look at it again.
        const struct queue *queue = queue_of((uintptr_t)barrier);
        FOR_EACH_SEAT (seat, &queue->members)
            queue_dismiss(&workers[seat]);
        engine_resume((uintptr_t)barrier, CALLER);
    } else {
        wait_until(&(struct wait){OP_LEAVE, (uintptr_t)barrier, CALLER, .is_ready = is_open,
                                  .context = &passage},
                   NEVER);
    }
    order_acquire(handover);
    return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

EXPORT int pthread_barrier_destroy(pthread_barrier_t *barrier) {
    wait_destroy(barrier, "barrier", CALLER);
    return 0;
}
