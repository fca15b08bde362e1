// <threads.h>, whose calls glibc would send straight to its own pthread code.
#include "runtime/posix/sync/condition.h"
#include "runtime/posix/sync/mutex.h"
#include "runtime/posix/sync/once.h"
#include "runtime/posix/thread/keys.h"

#include <threads.h>

static int status_of(int error) {
    switch (error) {
    case 0:
        return thrd_success;
    case EBUSY:
        return thrd_busy;
    case ETIMEDOUT:
        return thrd_timedout;
    case ENOMEM:
        return thrd_nomem;
    default:
        return thrd_error;
    }
}

// An int comes back in the low half of the register that would hold a pointer.
EXPORT int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument) {
    return status_of(thread_create(handle, NULL, (void *)routine, argument, CALLER));
}

EXPORT int thrd_join(thrd_t handle, int *result) {
    void *value;
    int error = thread_join(handle, &value, NEVER, CALLER);
    if (!error && result)
        *result = (int)(intptr_t)value;
    return status_of(error);
}

EXPORT int thrd_detach(thrd_t handle) {
    return status_of(thread_detach(handle, CALLER));
}

EXPORT void thrd_exit(int result) {
    thread_exit((void *)(intptr_t)result);
}

EXPORT void thrd_yield(void) {
    engine_yield(OP_YIELD, CALLER);
}

EXPORT int tss_create(tss_t *key, tss_dtor_t destructor) {
    return status_of(keys_create(key, destructor));
}

EXPORT void call_once(once_flag *flag, void (*routine)(void)) {
    once_run(&flag->__data, routine, CALLER);
}

EXPORT int mtx_lock(mtx_t *mutex) {
    return status_of(mutex_lock((pthread_mutex_t *)mutex, CALLER));
}

EXPORT int mtx_trylock(mtx_t *mutex) {
    return status_of(mutex_try_lock((pthread_mutex_t *)mutex, CALLER));
}

EXPORT int mtx_timedlock(mtx_t *mutex, const struct timespec *time) {
    return status_of(mutex_lock_by((pthread_mutex_t *)mutex, CLOCK_REALTIME, time, CALLER));
}

EXPORT int mtx_unlock(mtx_t *mutex) {
    return status_of(mutex_unlock((pthread_mutex_t *)mutex, CALLER));
}

EXPORT void mtx_destroy(mtx_t *mutex) {
    mutex_destroy((pthread_mutex_t *)mutex, CALLER);
}

EXPORT int cnd_wait(cnd_t *condition, mtx_t *mutex) {
    return status_of(
        condition_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex, NEVER, CALLER));
}

EXPORT int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *time) {
    return status_of(condition_wait_by((pthread_cond_t *)condition, (pthread_mutex_t *)mutex,
                                       CLOCK_REALTIME, time, CALLER));
}

EXPORT int cnd_signal(cnd_t *condition) {
    return status_of(condition_wake((pthread_cond_t *)condition, OP_SIGNAL, CALLER));
}

EXPORT int cnd_broadcast(cnd_t *condition) {
    return status_of(condition_wake((pthread_cond_t *)condition, OP_BROADCAST, CALLER));
}

EXPORT void cnd_destroy(cnd_t *condition) {
    condition_destroy((pthread_cond_t *)condition, CALLER);
}
