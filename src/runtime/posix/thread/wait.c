#include "runtime/posix/thread/wait.h"

#include "runtime/engine/clock.h"
#include "runtime/posix/thread/cancel.h"

static bool never(UNUSED void *context) {
    return false;
}

static bool was_interrupted(enum wait_kind kind) {
    enum disturbance disturbance = thread_self()->disturbance;
    return kind == WAIT_INTERRUPTIBLE ? disturbance != UNDISTURBED
                                      : kind == WAIT_RESTARTABLE && disturbance == DISTURBED;
}

// A timer may be what ends such a wait, and can then ring early, as a timeout can.
static uint64_t next_look(enum operation operation, uint64_t deadline) {
    bool heeds_timers =
        operation == OP_FD_READ || operation == OP_POLL || operation == OP_SIGNAL_WAIT;
    return heeds_timers ? lesser(deadline, clock_next_alarm()) : deadline;
}

// No object is smaller than four bytes.
static uintptr_t doorway_of(uintptr_t object) {
    return object + 2;
}

void wait_arrive(const void *object, uintptr_t site) {
    if (UNLIKELY(engine.fine_steps))
        engine_step(OP_ARRIVE, doorway_of((uintptr_t)object), site);
}

int wait_until(const struct wait *wait, uint64_t deadline) {
    predicate *is_ready = wait->is_ready ? wait->is_ready : never;
    uintptr_t queue = wait->queue ? wait->queue : wait->object;
    for (thread_self()->disturbance = UNDISTURBED;;) {
        if (wait->kind != WAIT_STEADFAST)
            cancel_test();
        // A call that need not block would have returned, whenever the handler ran.
        if (was_interrupted(wait->kind) && !is_ready(wait->context))
            return EINTR;
        engine_announce(wait->operation, wait->object, wait->site);
        uint64_t look = next_look(wait->operation, deadline);
        enum wake wake = queue_await(queue, is_ready, wait->context, look);
        if (wake == WAKE_READY || (wake == WAKE_TIMEOUT && look == deadline))
            return wake == WAKE_TIMEOUT ? ETIMEDOUT : 0;
    }
}

void wait_destroy(const void *object, const char *noun, uintptr_t site) {
    if (!engine_has_company())
        return;
    engine_step(OP_DESTROY, (uintptr_t)object, site);
    engine_touch(doorway_of((uintptr_t)object), ACCESS_WRITE);
    if (queue_of((uintptr_t)object)->length)
        run_fail(FAILURE_MISUSE, "a %s is destroyed while a thread waits for it", noun);
}
