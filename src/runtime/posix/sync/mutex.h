// Mutexes. Their state stays in glibc's own fields, where debuggers look for it.
#pragma once

#include "runtime/posix/thread/thread.h"

// glibc's `__kind`: a type in the low bits, and flags.
enum {
    MUTEX_TYPE_BITS = 3,
    MUTEX_ROBUST = 16,
    MUTEX_SHARED = 128,
    MUTEX_DESTROYED = -1,
};

// Whether to take it is only to set its owner, and to give it up only to clear that.
INLINE bool mutex_is_simple(const pthread_mutex_t *mutex) {
    return !(mutex->__data.__kind & (MUTEX_ROBUST | MUTEX_SHARED)) && mutex->__data.__count <= 1;
}

INLINE bool mutex_is_mine(const pthread_mutex_t *mutex) {
    return mutex->__data.__owner == engine.current->id;
}

// Takes a free mutex, within the current step.
INLINE void mutex_take(pthread_mutex_t *mutex, const struct queue *queue) {
    mutex->__data.__owner = engine.current->id;
    mutex->__data.__count = 1;
    queue_close(queue);
    order_acquire((uintptr_t)mutex);
}

INLINE void mutex_give_up(pthread_mutex_t *mutex) {
    order_release((uintptr_t)mutex);
    mutex->__data.__owner = 0;
    mutex->__data.__count = 0;
    queue_open(queue_of((uintptr_t)mutex));
}

// Some call can see that a lock is held without blocking: see `search.unlock_steps`.
INLINE void mutex_note_observer(void) {
    if (UNLIKELY(!search->unlock_steps) && engine.live_count > 1)
        search->unlock_steps = true;
}

// These return an error number. All but mutex_release take a step.
int mutex_lock(pthread_mutex_t *mutex, uintptr_t site);
int mutex_lock_by(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *time,
                  uintptr_t site);
int mutex_try_lock(pthread_mutex_t *mutex, uintptr_t site);
int mutex_unlock(pthread_mutex_t *mutex, uintptr_t site);
int mutex_release(pthread_mutex_t *mutex);
int mutex_destroy(pthread_mutex_t *mutex, uintptr_t site);

// The running thread ends while it holds robust mutexes.
void mutex_abandon_all(void);
