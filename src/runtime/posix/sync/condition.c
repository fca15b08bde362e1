#include "runtime/posix/sync/condition.h"

#include "runtime/engine/story.h"
#include "runtime/memory/blocks.h"
#include "runtime/memory/memory.h"
#include "runtime/posix/sync/mutex.h"
#include "runtime/posix/system/time.h"
#include "runtime/posix/thread/cancel.h"
#include "runtime/posix/thread/wait.h"

// Flags in glibc's `__wrefs`.
enum { CONDITION_SHARED = 1, CONDITION_MONOTONIC = 2 };

// Waiters in other processes cannot be picked from, so a shared condition counts its signals, and
// each one wakes every waiter.
static _Atomic unsigned *signals_of(pthread_cond_t *condition) {
    return (_Atomic unsigned *)condition;
}

struct watch {
    pthread_cond_t *condition;
    unsigned signals;
};

// The count starts anywhere, since a condition may be destroyed and made anew before a waiter in
// another process has looked.
static NOINLINE unsigned start_count(pthread_cond_t *condition) {
    unsigned start = hash_pair(engine.current->id, engine.choice_count) >> 34 | 1;
    atomic_compare_exchange_strong(signals_of(condition), &(unsigned){0}, start);
    return *signals_of(condition);
}

// glibc's fields are unused in a private condition, and one holds the mutex of its latest wait.
static void bind_mutex(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    pthread_mutex_t **bound = (pthread_mutex_t **)condition + 1;
    if (UNLIKELY(*bound != mutex) && queue_of((uintptr_t)condition)->length)
        run_fail(FAILURE_MISUSE, "a condition variable is awaited with two different mutexes");
    *bound = mutex;
}

static bool was_signalled(void *context) {
    const struct watch *watch = context;
    return *signals_of(watch->condition) != watch->signals;
}

// The wait is over, and the mutex is yet to be taken.
static NOINLINE int relock(pthread_mutex_t *mutex, enum wake wake, uintptr_t site) {
    bool was_woken = thread_self()->woken;
    int error = mutex_lock(mutex, site);
    if (!was_woken) // a cancelled thread must not swallow a signal
        cancel_test();
    return error ? error : wake == WAKE_TIMEOUT ? ETIMEDOUT : 0;
}

int condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline,
                   uintptr_t site) {
    struct worker *self = engine.current;
    struct thread *thread = thread_of(self);
    self->step = (struct step){site, (uintptr_t)condition, (uintptr_t)mutex, 1, OP_WAIT};
    engine_proceed();
    cancel_test();
    bool is_shared = UNLIKELY(condition->__data.__wrefs & CONDITION_SHARED);
    struct watch watch = {condition, is_shared ? start_count(condition) : 0};
    if (!is_shared)
        bind_mutex(condition, mutex);
    thread->woken = false;
    thread->relock = NULL;
    if (LIKELY(mutex_is_simple(mutex) && mutex_is_mine(mutex))) {
        thread->relock = mutex;
        engine_let_go((uintptr_t)mutex);
        mutex_give_up(mutex);
    } else {
        int error = mutex_release(mutex);
        if (error)
            return error;
        self->step.other = 0; // it takes the mutex in a step of its own
    }
    if (UNLIKELY(engine_choose_spurious()))
        return relock(mutex, WAKE_READY, site);
    self->step.operation = OP_WAKE;
    if (is_shared)
        return relock(mutex, queue_await((uintptr_t)condition, was_signalled, &watch, deadline),
                      site);
    enum wake wake = queue_wait(queue_of((uintptr_t)condition), false, deadline);
    if (UNLIKELY(wake != WAKE_READY || !thread->relock))
        return relock(mutex, wake, site);
    mutex_take(mutex, queue_of((uintptr_t)mutex));
    return 0;
}

int condition_wait_by(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                      const struct timespec *time, uintptr_t site) {
    if (!time_is_deadline(clock, time))
        return EINVAL;
    return condition_wait(condition, mutex, time_deadline(clock, time), site);
}

// The waiter goes straight to its mutex's queue. Returns whether it may be able to step now.
static bool wake_waiter(struct worker *worker) {
    struct thread *thread = thread_of(worker);
    thread->woken = true;
    queue_dismiss(worker);
    if (UNLIKELY(!thread->relock))
        return true;
    bool is_free = !thread->relock->__data.__owner;
    queue_join(queue_of((uintptr_t)thread->relock), worker, is_free);
    return is_free || engine.fine_steps;
}

static bool wake_waiters(const struct queue *queue, enum operation operation) {
    uint32_t count = queue->length;
    if (operation == OP_SIGNAL) {
        uint32_t rank = count > 1 ? engine_choose(CHOICE_WAITER, count) : 0;
        return wake_waiter(&workers[seats_select(&queue->members, rank)]);
    }
    // The queue may serve another object as soon as it is empty.
    bool enabled_any = false;
    for (uint32_t seat = 0; count > 0; count--) {
        seat = seats_next(&queue->members, seat);
        enabled_any |= wake_waiter(&workers[seat]);
    }
    return enabled_any;
}

int condition_wake(pthread_cond_t *condition, enum operation operation, uintptr_t site) {
    engine_step(operation, (uintptr_t)condition, site);
    if (UNLIKELY(memory_is_watched))
        blocks_check_object((uintptr_t)condition);
    const struct queue *queue = queue_of((uintptr_t)condition);
    if (UNLIKELY(plan.replay))
        story_set_value(operation == OP_SIGNAL ? queue->length > 0 : queue->length);
    if (UNLIKELY(condition->__data.__wrefs & CONDITION_SHARED)) {
        start_count(condition);
        ++*signals_of(condition);
        FOR_EACH_SEAT (seat, &queue->members)
            queue_dismiss(&workers[seat]);
    } else if (!queue->length || !wake_waiters(queue, operation)) {
        return 0;
    }
    engine_resume((uintptr_t)condition, site);
    return 0;
}

int condition_destroy(pthread_cond_t *condition, uintptr_t site) {
    wait_destroy(condition, "condition variable", site);
    return 0;
}

EXPORT int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    return condition_wait(condition, mutex, NEVER, CALLER);
}

EXPORT int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *time) {
    bool is_monotonic = condition->__data.__wrefs & CONDITION_MONOTONIC;
    return condition_wait_by(condition, mutex, is_monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME,
                             time, CALLER);
}

EXPORT int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  clockid_t clock, const struct timespec *time) {
    return condition_wait_by(condition, mutex, clock, time, CALLER);
}

EXPORT int pthread_cond_signal(pthread_cond_t *condition) {
    return condition_wake(condition, OP_SIGNAL, CALLER);
}

EXPORT int pthread_cond_broadcast(pthread_cond_t *condition) {
    return condition_wake(condition, OP_BROADCAST, CALLER);
}

EXPORT int pthread_cond_destroy(pthread_cond_t *condition) {
    return condition_destroy(condition, CALLER);
}
