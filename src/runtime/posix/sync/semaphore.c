// Semaphores, named or not. glibc keeps the count.
#include "runtime/engine/stall.h"
#include "runtime/engine/story.h"
#include "runtime/machine/libc.h"
#include "runtime/posix/system/call.h"
#include "runtime/posix/system/time.h"
#include "runtime/posix/thread/wait.h"

#include <semaphore.h>

static int value_of(sem_t *semaphore) {
    int value;
    REAL(sem_getvalue)(semaphore, &value);
    return value;
}

static bool is_positive(void *semaphore) {
    return value_of(semaphore) > 0;
}

static bool attempt(sem_t *semaphore) {
    if (!is_positive(semaphore) || REAL(sem_trywait)(semaphore) != 0)
        return false;
    order_acquire((uintptr_t)semaphore);
    queue_recheck((uintptr_t)semaphore);
    return true;
}

static int take_until(sem_t *semaphore, uint64_t deadline, uintptr_t site) {
    struct wait wait = {OP_SEM_WAIT,
                        (uintptr_t)semaphore,
                        site,
                        .is_ready = is_positive,
                        .context = semaphore,
                        .kind = deadline == NEVER ? WAIT_RESTARTABLE : WAIT_INTERRUPTIBLE};
    wait_arrive(semaphore, site);
    int error;
    do
        error = wait_until(&wait, deadline);
    while (!error && !attempt(semaphore));
    return (int)call_return(-error);
}

static int take_by(sem_t *semaphore, clockid_t clock, const struct timespec *time, uintptr_t site) {
    if (!time_is_deadline(clock, time))
        return (int)call_return(-EINVAL);
    return take_until(semaphore, time_deadline(clock, time), site);
}

EXPORT int sem_wait(sem_t *semaphore) {
    return take_until(semaphore, NEVER, CALLER);
}

EXPORT int sem_timedwait(sem_t *semaphore, const struct timespec *time) {
    return take_by(semaphore, CLOCK_REALTIME, time, CALLER);
}

EXPORT int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time) {
    return take_by(semaphore, clock, time, CALLER);
}

EXPORT int sem_trywait(sem_t *semaphore) {
    engine_step(OP_SEM_TRY, (uintptr_t)semaphore, CALLER);
    if (attempt(semaphore))
        return 0;
    story_set_value(EAGAIN);
    stall_suspect(OP_SEM_TRY);
    return (int)call_return(-EAGAIN);
}

EXPORT int sem_post(sem_t *semaphore) {
    engine_step(OP_SEM_POST, (uintptr_t)semaphore, CALLER);
    order_release((uintptr_t)semaphore);
    if (REAL(sem_post)(semaphore) != 0)
        return -1;
    queue_recheck((uintptr_t)semaphore);
    engine_resume((uintptr_t)semaphore, CALLER);
    return 0;
}

EXPORT int sem_getvalue(sem_t *semaphore, int *value) {
    engine_step(OP_SEM_VALUE, (uintptr_t)semaphore, CALLER);
    order_acquire((uintptr_t)semaphore);
    *value = value_of(semaphore);
    story_set_value(*value);
    return 0;
}

EXPORT int sem_destroy(sem_t *semaphore) {
    wait_destroy(semaphore, "semaphore", CALLER);
    return 0;
}
