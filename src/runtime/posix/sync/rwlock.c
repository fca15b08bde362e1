// Read-write locks. glibc's own try and unlock functions keep the state, and never have to wait.
#include "runtime/engine/stall.h"
#include "runtime/engine/story.h"
#include "runtime/machine/libc.h"
#include "runtime/posix/sync/mutex.h"
#include "runtime/posix/system/time.h"
#include "runtime/posix/thread/wait.h"

// glibc's `__readers`.
enum { WRITE_LOCKED = 2, READER_SHIFT = 3 };

static unsigned readers_of(const pthread_rwlock_t *lock) {
    return lock->__data.__readers >> READER_SHIFT;
}

static bool has_writer(const pthread_rwlock_t *lock) {
    return lock->__data.__readers & WRITE_LOCKED;
}

static bool is_my_write(const pthread_rwlock_t *lock) {
    return lock->__data.__cur_writer == engine.current->id;
}

// Readers do not order each other, so they release an object of their own.
static uintptr_t reads_of(const pthread_rwlock_t *lock) {
    return (uintptr_t)lock + 1;
}

static bool prefers_writers(const pthread_rwlock_t *lock) {
    return lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
}

static bool can_write(void *lock) {
    return !has_writer(lock) && !readers_of(lock);
}

static bool can_read(void *context) {
    const pthread_rwlock_t *lock = context;
    if (prefers_writers(lock) && readers_of(lock))
        FOR_EACH_SEAT (seat, &queue_of((uintptr_t)lock)->members)
            if (workers[seat].step.operation == OP_WRITE_LOCK)
                return false;
    return !has_writer(lock);
}

static int attempt(pthread_rwlock_t *lock, enum operation operation) {
    int error = operation == OP_WRITE_LOCK ? REAL(pthread_rwlock_trywrlock)(lock)
                : can_read(lock)           ? REAL(pthread_rwlock_tryrdlock)(lock)
                                           : EBUSY;
    if (prefers_writers(lock))
        engine_touch((uintptr_t)lock, ACCESS_WRITE);
    queue_recheck((uintptr_t)lock);
    if (!error)
        order_acquire((uintptr_t)lock);
    if (!error && operation == OP_WRITE_LOCK)
        order_acquire(reads_of(lock));
    return error;
}

static int lock_until(pthread_rwlock_t *lock, enum operation operation, uint64_t deadline,
                      uintptr_t site) {
    if (is_my_write(lock))
        return EDEADLK;
    struct wait wait = {operation, (uintptr_t)lock, site, .context = lock,
                        .is_ready = operation == OP_WRITE_LOCK ? can_write : can_read};
    wait_arrive(lock, site);
    if (operation == OP_WRITE_LOCK && prefers_writers(lock)) // from now on, it holds readers back
        engine_touch((uintptr_t)lock, ACCESS_WRITE);
    for (;;) {
        int timed_out = wait_until(&wait, deadline), error = attempt(lock, operation);
        if (error != EBUSY || timed_out)
            return error == EBUSY ? ETIMEDOUT : error;
    }
}

static int lock_by(pthread_rwlock_t *lock, enum operation operation, clockid_t clock,
                   const struct timespec *time, uintptr_t site) {
    if (!time_is_deadline(clock, time))
        return EINVAL;
    mutex_note_observer();
    return lock_until(lock, operation, time_deadline(clock, time), site);
}

static int try_lock(pthread_rwlock_t *lock, enum operation operation, uintptr_t site) {
    mutex_note_observer();
    engine_step(OP_TRY_LOCK, (uintptr_t)lock, site);
    int error = attempt(lock, operation);
    story_set_value(error);
    if (error)
        stall_suspect(OP_TRY_LOCK);
    return error;
}

EXPORT int pthread_rwlock_rdlock(pthread_rwlock_t *lock) {
    return lock_until(lock, OP_READ_LOCK, NEVER, CALLER);
}

EXPORT int pthread_rwlock_wrlock(pthread_rwlock_t *lock) {
    return lock_until(lock, OP_WRITE_LOCK, NEVER, CALLER);
}

EXPORT int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock) {
    return try_lock(lock, OP_READ_LOCK, CALLER);
}

EXPORT int pthread_rwlock_trywrlock(pthread_rwlock_t *lock) {
    return try_lock(lock, OP_WRITE_LOCK, CALLER);
}

EXPORT int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *time) {
    return lock_by(lock, OP_READ_LOCK, CLOCK_REALTIME, time, CALLER);
}

EXPORT int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *time) {
    return lock_by(lock, OP_WRITE_LOCK, CLOCK_REALTIME, time, CALLER);
}

EXPORT int pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock,
                                      const struct timespec *time) {
    return lock_by(lock, OP_READ_LOCK, clock, time, CALLER);
}

EXPORT int pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock,
                                      const struct timespec *time) {
    return lock_by(lock, OP_WRITE_LOCK, clock, time, CALLER);
}

EXPORT int pthread_rwlock_unlock(pthread_rwlock_t *lock) {
    // Readers overlap, so what one does just before it unlocks is not hidden from the others.
    if (engine.unlock_steps || !is_my_write(lock))
        engine_step(is_my_write(lock) ? OP_UNLOCK : OP_READ_UNLOCK, (uintptr_t)lock, CALLER);
    if (!is_my_write(lock) && !readers_of(lock))
        run_fail(FAILURE_MISUSE, "a read-write lock is unlocked by a thread that does not hold it");
    engine_let_go((uintptr_t)lock);
    if (prefers_writers(lock)) // the last reader to go lets others in
        engine_touch((uintptr_t)lock, ACCESS_WRITE);
    order_release(is_my_write(lock) ? (uintptr_t)lock : reads_of(lock));
    int error = REAL(pthread_rwlock_unlock)(lock);
    queue_recheck((uintptr_t)lock);
    engine_resume((uintptr_t)lock, CALLER);
    return error;
}

EXPORT int pthread_rwlock_destroy(pthread_rwlock_t *lock) {
    mutex_note_observer();
    wait_destroy(lock, "read-write lock", CALLER);
    if (!can_write(lock) && !run_is_detached())
        run_fail(FAILURE_MISUSE, "a read-write lock is destroyed while it is locked");
    return 0;
}
