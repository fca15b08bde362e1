#include "runtime/posix/sync/futex.h"

#include "runtime/engine/stall.h"
#include "runtime/engine/story.h"
#include "runtime/posix/system/outside.h"
#include "runtime/posix/system/time.h"
#include "runtime/posix/thread/thread.h"

#include <limits.h>
#include <linux/futex.h>

// A word may also be the first of a primitive that has a queue of its own.
static uintptr_t key_of(const uint32_t *word) {
    return (uintptr_t)word + 1;
}

// Another process's wake cannot be seen, but the change that comes before it can.
static bool is_shared(const struct call *call) {
    return !(call->b & FUTEX_PRIVATE_FLAG) && outside_shares_memory();
}

static bool has_changed(void *context) {
    const struct call *call = context;
    return *(const uint32_t *)call->a != (uint32_t)call->c;
}

static long wait_on(struct call *call, uint32_t bits, uint64_t deadline) {
    const uint32_t *word = (const uint32_t *)call->a;
    struct thread *thread = thread_self();
    engine.current->step =
        (struct step){call->site, (uintptr_t)word, 0, sizeof *word, OP_FUTEX_WAIT};
    engine_proceed();
    for (;;) {
        order_acquire((uintptr_t)word);
        if (has_changed(call))
            return -EAGAIN;
        if (engine_choose_spurious())
            return 0;
        thread->woken = false;
        thread->disturbance = UNDISTURBED;
        thread->futex_bits = bits;
        engine_announce(OP_WAKE, (uintptr_t)word, call->site);
        enum wake wake = is_shared(call) ? queue_await(key_of(word), has_changed, call, deadline)
                                         : queue_wait(queue_of(key_of(word)), false, deadline);
        order_acquire((uintptr_t)word);
        if (wake == WAKE_READY || thread->woken)
            return 0;
        if (wake == WAKE_TIMEOUT)
            return -ETIMEDOUT;
        if (thread->disturbance != UNDISTURBED)
            return thread->disturbance == DISTURBED || deadline != NEVER ? -EINTR : 0;
    }
}

// Picks up to `limit` of a word's waiters, and moves them to `target` or, without one, wakes them.
static long release(const uint32_t *word, uint32_t bits, int limit, const uint32_t *target) {
    static struct seats waiters;
    seats_copy(&waiters, &queue_of(key_of(word))->members);
    FOR_EACH_SEAT (seat, &waiters)
        if (!(threads[seat].futex_bits & bits))
            seats_remove(&waiters, seat);
    order_release((uintptr_t)word);
    long done = 0;
    for (uint32_t count = seats_count(&waiters); count > 0 && done < limit; count--, done++) {
        bool has_choice = count > (uint32_t)(limit - done);
        uint32_t seat =
            seats_select(&waiters, has_choice ? engine_choose(CHOICE_WAITER, count) : 0);
        seats_remove(&waiters, seat);
        if (target) {
            queue_leave(&workers[seat]);
            queue_join(queue_of(key_of(target)), &workers[seat], false);
            workers[seat].step.object = (uintptr_t)target;
        } else {
            threads[seat].woken = true;
            queue_dismiss(&workers[seat]);
        }
    }
    return done;
}

void futex_wake_all(uint32_t *word) {
    release(word, FUTEX_BITSET_MATCH_ANY, INT_MAX, NULL);
}

// The kernel wakes one waiter even when asked for none.
static long wake(const uint32_t *word, uint32_t bits, long limit) {
    return release(word, bits, (int)limit > 0 ? (int)limit : 1, NULL);
}

static long requeue(const struct call *call, bool compares) {
    const uint32_t *word = (const uint32_t *)call->a;
    if ((int)call->c < 0 || (int)call->d < 0)
        return -EINVAL;
    if (compares && *word != (uint32_t)call->f)
        return -EAGAIN;
    long woken = release(word, FUTEX_BITSET_MATCH_ANY, (int)call->c, NULL);
    return woken + release(word, FUTEX_BITSET_MATCH_ANY, (int)call->d, (const uint32_t *)call->e);
}

static bool compare(int32_t value, uint32_t comparison, int32_t operand) {
    const bool results[] = {value == operand, value != operand,
                            value<operand, value <= operand, value> operand, value >= operand};
    return comparison < COUNT_OF(results) && results[comparison];
}

// The kernel changes the second word, and finds no waiters of its own.
static long wake_and_operate(struct call *call) {
    const uint32_t *second = (const uint32_t *)call->e;
    int32_t before = (int32_t)*second;
    long woken = call_pass(call);
    if (woken < 0)
        return woken;
    woken += wake((const uint32_t *)call->a, FUTEX_BITSET_MATCH_ANY, call->c);
    if (compare(before, (uint32_t)call->f >> 24 & 15, (int32_t)((uint32_t)call->f << 20) >> 20))
        woken += wake(second, FUTEX_BITSET_MATCH_ANY, call->d);
    return woken;
}

static long wake_call(struct call *call, int command, uint32_t bits) {
    const uint32_t *word = (const uint32_t *)call->a;
    bool has_second = command != FUTEX_WAKE && command != FUTEX_WAKE_BITSET;
    // Whatever the caller did to the word is already there for others to see.
    order_release((uintptr_t)word);
    if (call->trap) // and it was libc that did it, unseen
        engine_touch((uintptr_t)word, ACCESS_WRITE);
    queue_recheck((uintptr_t)word);
    engine.current->step =
        (struct step){call->site, (uintptr_t)word, has_second ? call->e : 0, 1, OP_FUTEX_WAKE};
    engine_proceed();
    long woken = !has_second                ? wake(word, bits, call->c)
                 : command == FUTEX_WAKE_OP ? wake_and_operate(call)
                                            : requeue(call, command == FUTEX_CMP_REQUEUE);
    if (is_shared(call) && !has_second)
        woken += call_pass(call);
    story_set_value(woken);
    if (woken > 0)
        engine_resume((uintptr_t)word, call->site);
    return woken;
}

long futex_call(struct call *call) {
    int command = (int)call->b & FUTEX_CMD_MASK;
    bool has_bits = command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE_BITSET;
    uint32_t bits = has_bits ? (uint32_t)call->f : FUTEX_BITSET_MATCH_ANY;
    const struct timespec *time = (const struct timespec *)call->d;
    if (!bits || call->a % sizeof(uint32_t))
        return -EINVAL;
    switch (command) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET: {
        if (time && !time_is_duration(time))
            return -EINVAL;
        clockid_t clock = call->b & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
        return wait_on(call, bits, has_bits ? time_deadline(clock, time) : time_after(time));
    }
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
    case FUTEX_WAKE_OP:
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
        return wake_call(call, command, bits);
    case FUTEX_UNLOCK_PI: // how glibc asks whether mutexes can inherit priority
        return -EPERM;
    default:
        return call_refuse("a priority-inheriting futex");
    }
}
