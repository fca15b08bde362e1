#include "runtime/posix/sync/mutex.h"

#include "runtime/engine/stall.h"
#include "runtime/engine/story.h"
#include "runtime/machine/libc.h"
#include "runtime/posix/system/time.h"
#include "runtime/posix/thread/wait.h"

#include <limits.h>
#include <linux/futex.h>

// The health of a robust mutex, kept in `__nusers`.
enum { CONSISTENT, INCONSISTENT, UNRECOVERABLE };

static int type_of(const pthread_mutex_t *mutex) {
    return mutex->__data.__kind & MUTEX_TYPE_BITS;
}

static bool checks_owner(const pthread_mutex_t *mutex) {
    return type_of(mutex) == PTHREAD_MUTEX_RECURSIVE ||
           type_of(mutex) == PTHREAD_MUTEX_ERRORCHECK || mutex->__data.__kind & MUTEX_ROBUST;
}

static void check_alive(const pthread_mutex_t *mutex) {
    if (UNLIKELY(mutex->__data.__kind == MUTEX_DESTROYED))
        run_fail(FAILURE_MISUSE, "a mutex is used after it was destroyed");
}

static pthread_mutex_t **next_robust(pthread_mutex_t *mutex) {
    return (pthread_mutex_t **)&mutex->__data.__list.__next;
}

// Other processes may use a shared mutex, so glibc works it.
static bool is_shared(const pthread_mutex_t *mutex) {
    return mutex->__data.__kind & MUTEX_SHARED;
}

static bool shared_is_free(void *mutex) {
    return !(((pthread_mutex_t *)mutex)->__data.__lock & FUTEX_TID_MASK);
}

// Takes the mutex within the current step, if that needs no waiting.
static int attempt(pthread_mutex_t *mutex) {
    check_alive(mutex);
    if (is_shared(mutex)) {
        int error = REAL(pthread_mutex_trylock)(mutex);
        queue_recheck((uintptr_t)mutex);
        if (error != EBUSY)
            order_acquire((uintptr_t)mutex);
        if ((!error || error == EOWNERDEAD) && mutex->__data.__kind & MUTEX_ROBUST &&
            mutex->__data.__count == 1)
            thread_traits(engine.current)->shared_robust = mutex->__data.__list.__prev;
        return error;
    }
    if (mutex_is_mine(mutex) && type_of(mutex) == PTHREAD_MUTEX_RECURSIVE)
        return mutex->__data.__count == UINT_MAX ? EAGAIN : (mutex->__data.__count++, 0);
    if (mutex->__data.__owner)
        return EBUSY;
    bool is_robust = mutex->__data.__kind & MUTEX_ROBUST;
    if (is_robust && mutex->__data.__nusers == UNRECOVERABLE)
        return ENOTRECOVERABLE;
    mutex_take(mutex, queue_of((uintptr_t)mutex));
    if (!is_robust)
        return 0;
    *next_robust(mutex) = thread_self()->robust;
    thread_self()->robust = mutex;
    return mutex->__data.__nusers == INCONSISTENT ? EOWNERDEAD : 0;
}

static enum wake await_turn(pthread_mutex_t *mutex, uint64_t deadline, uintptr_t site) {
    engine_announce(OP_LOCK, (uintptr_t)mutex, site);
    if (is_shared(mutex))
        return queue_await((uintptr_t)mutex, shared_is_free, mutex, deadline);
    return queue_wait(queue_of((uintptr_t)mutex), !mutex->__data.__owner, deadline);
}

static NOINLINE int lock_until(pthread_mutex_t *mutex, uint64_t deadline, uintptr_t site) {
    check_alive(mutex);
    if (mutex_is_mine(mutex) && type_of(mutex) == PTHREAD_MUTEX_RECURSIVE)
        return attempt(mutex);
    if (mutex_is_mine(mutex) && type_of(mutex) == PTHREAD_MUTEX_ERRORCHECK)
        return EDEADLK;
    for (;;) {
        enum wake wake = await_turn(mutex, deadline, site);
        if (wake == WAKE_TIMEOUT)
            return ETIMEDOUT;
        int error = wake == WAKE_READY ? attempt(mutex) : EBUSY;
        if (error != EBUSY)
            return error;
    }
}

INLINE int lock(pthread_mutex_t *mutex, uintptr_t site) {
    if (UNLIKELY(!mutex_is_simple(mutex) || mutex_is_mine(mutex)))
        return lock_until(mutex, NEVER, site);
    engine_announce(OP_LOCK, (uintptr_t)mutex, site);
    struct queue *queue = queue_of((uintptr_t)mutex);
    if (UNLIKELY(queue_wait(queue, !mutex->__data.__owner, NEVER) != WAKE_READY))
        return lock_until(mutex, NEVER, site);
    mutex_take(mutex, queue);
    return 0;
}

int mutex_lock(pthread_mutex_t *mutex, uintptr_t site) {
    return lock(mutex, site);
}

int mutex_try_lock(pthread_mutex_t *mutex, uintptr_t site) {
    mutex_note_observer();
    engine_step(OP_TRY_LOCK, (uintptr_t)mutex, site);
    int error = attempt(mutex);
    story_set_value(error);
    if (error == EBUSY)
        stall_suspect(OP_TRY_LOCK);
    return error == EDEADLK ? EBUSY : error;
}

int mutex_lock_by(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *time,
                  uintptr_t site) {
    mutex_note_observer();
    if (time_is_deadline(clock, time))
        return lock_until(mutex, time_deadline(clock, time), site);
    int error = mutex_try_lock(mutex, site); // a time is checked only if it is needed
    return error == EBUSY ? EINVAL : error;
}

static void unlink_robust(pthread_mutex_t *mutex) {
    pthread_mutex_t **link = &thread_self()->robust;
    while (*link != mutex)
        link = next_robust(*link);
    *link = *next_robust(mutex);
}

int mutex_release(pthread_mutex_t *mutex) {
    check_alive(mutex);
    if (is_shared(mutex)) {
        order_release((uintptr_t)mutex);
        int error = REAL(pthread_mutex_unlock)(mutex);
        queue_recheck((uintptr_t)mutex);
        return error;
    }
    if (!mutex_is_mine(mutex) && checks_owner(mutex))
        return EPERM;
    // A forked child has a new id, yet its pthread_atfork handlers unlock what the parent locked.
    if (!mutex_is_mine(mutex) && !run_is_detached())
        run_fail(FAILURE_MISUSE, mutex->__data.__owner
                                     ? "a mutex is unlocked by a thread that does not hold it"
                                     : "a mutex is unlocked although it is not locked");
    if (mutex->__data.__count > 1) {
        mutex->__data.__count--;
        return 0;
    }
    if (mutex->__data.__kind & MUTEX_ROBUST) {
        unlink_robust(mutex);
        if (mutex->__data.__nusers == INCONSISTENT)
            mutex->__data.__nusers = UNRECOVERABLE;
    }
    engine_let_go((uintptr_t)mutex);
    mutex_give_up(mutex);
    return 0;
}

static NOINLINE int unlock_with_care(pthread_mutex_t *mutex, uintptr_t site) {
    if (engine.unlock_steps)
        engine_step(OP_UNLOCK, (uintptr_t)mutex, site);
    int error = mutex_release(mutex);
    engine_resume((uintptr_t)mutex, site);
    return error;
}

INLINE int unlock(pthread_mutex_t *mutex, uintptr_t site) {
    if (UNLIKELY(engine.unlock_steps || !mutex_is_simple(mutex) || !mutex_is_mine(mutex)))
        return unlock_with_care(mutex, site);
    mutex_give_up(mutex);
    engine_resume((uintptr_t)mutex, site);
    return 0;
}

int mutex_unlock(pthread_mutex_t *mutex, uintptr_t site) {
    return unlock(mutex, site);
}

int mutex_destroy(pthread_mutex_t *mutex, uintptr_t site) {
    mutex_note_observer();
    wait_destroy(mutex, "mutex", site);
    bool is_robust = mutex->__data.__kind & MUTEX_ROBUST; // glibc lets those go in any state
    if (mutex->__data.__owner && !is_robust && !run_is_detached())
        run_fail(FAILURE_MISUSE, "a mutex is destroyed while it is locked");
    if (mutex_is_mine(mutex) && is_robust && !is_shared(mutex))
        unlink_robust(mutex);
    mutex->__data.__kind = MUTEX_DESTROYED;
    return 0;
}

// What the kernel does for a real thread. The low bit of a link marks priority inheritance.
static void abandon_shared(void *const *head) {
    for (uintptr_t link = (uintptr_t)*head; (link &= ~1UL) != (uintptr_t)head;) {
        pthread_mutex_t *mutex = (void *)(link - offsetof(pthread_mutex_t, __data.__list.__next));
        link = (uintptr_t)mutex->__data.__list.__next;
        __atomic_store_n(&mutex->__data.__lock, FUTEX_OWNER_DIED, __ATOMIC_RELEASE);
        queue_recheck((uintptr_t)mutex);
    }
}

void mutex_abandon_all(void) {
    if (thread_traits(engine.current)->shared_robust)
        abandon_shared(thread_traits(engine.current)->shared_robust);
    for (pthread_mutex_t *mutex; (mutex = thread_self()->robust);) {
        unlink_robust(mutex);
        mutex->__data.__nusers = INCONSISTENT;
        engine_touch((uintptr_t)mutex, ACCESS_WRITE);
        mutex_give_up(mutex);
    }
}

// glibc marks every robust mutex as shared.
EXPORT int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
    int error = REAL(pthread_mutex_init)(mutex, attributes), sharing;
    if (!error && attributes && pthread_mutexattr_getpshared(attributes, &sharing) == 0 &&
        sharing == PTHREAD_PROCESS_PRIVATE)
        mutex->__data.__kind &= ~MUTEX_SHARED;
    return error;
}

EXPORT int pthread_mutex_consistent(pthread_mutex_t *mutex) {
    if (is_shared(mutex))
        return REAL(pthread_mutex_consistent)(mutex);
    if (!(mutex->__data.__kind & MUTEX_ROBUST) || mutex->__data.__nusers != INCONSISTENT)
        return EINVAL;
    mutex->__data.__nusers = CONSISTENT;
    return 0;
}

EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex) {
    return lock(mutex, CALLER);
}

EXPORT int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    return mutex_try_lock(mutex, CALLER);
}

EXPORT int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *time) {
    return mutex_lock_by(mutex, CLOCK_REALTIME, time, CALLER);
}

EXPORT int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
                                   const struct timespec *time) {
    return mutex_lock_by(mutex, clock, time, CALLER);
}

EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    return unlock(mutex, CALLER);
}

EXPORT int pthread_mutex_destroy(pthread_mutex_t *mutex) {
    return mutex_destroy(mutex, CALLER);
}

// What programs built before glibc 2.34 may call.
EXPORT_ALIAS(__pthread_mutex_lock, pthread_mutex_lock);
EXPORT_ALIAS(__pthread_mutex_trylock, pthread_mutex_trylock);
EXPORT_ALIAS(__pthread_mutex_unlock, pthread_mutex_unlock);
