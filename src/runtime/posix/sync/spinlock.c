// Spin locks, for which a thread waits as it would for any other lock.
#include "runtime/engine/stall.h"
#include "runtime/engine/story.h"
#include "runtime/machine/libc.h"
#include "runtime/posix/sync/mutex.h"
#include "runtime/posix/thread/wait.h"

enum { UNLOCKED = 1 };

static bool is_free(void *lock) {
    return *(pthread_spinlock_t *)lock == UNLOCKED;
}

static int attempt(pthread_spinlock_t *lock) {
    if (REAL(pthread_spin_trylock)(lock))
        return EBUSY;
    order_acquire((uintptr_t)lock);
    queue_recheck((uintptr_t)lock);
    return 0;
}

EXPORT int pthread_spin_lock(pthread_spinlock_t *lock) {
    struct wait wait = {OP_SPIN_LOCK, (uintptr_t)lock, CALLER, .is_ready = is_free,
                        .context = (void *)lock};
    wait_arrive((const void *)lock, CALLER);
    do
        wait_until(&wait, NEVER);
    while (attempt(lock));
    return 0;
}

EXPORT int pthread_spin_trylock(pthread_spinlock_t *lock) {
    mutex_note_observer();
    engine_step(OP_TRY_LOCK, (uintptr_t)lock, CALLER);
    int error = attempt(lock);
    story_set_value(error);
    if (error)
        stall_suspect(OP_TRY_LOCK);
    return error;
}

EXPORT int pthread_spin_unlock(pthread_spinlock_t *lock) {
    if (engine.unlock_steps)
        engine_step(OP_UNLOCK, (uintptr_t)lock, CALLER);
    if (!is_free((void *)lock))
        engine_let_go((uintptr_t)lock);
    order_release((uintptr_t)lock);
    __atomic_store_n(lock, UNLOCKED, __ATOMIC_RELEASE);
    queue_recheck((uintptr_t)lock);
    engine_resume((uintptr_t)lock, CALLER);
    return 0;
}

EXPORT int pthread_spin_destroy(pthread_spinlock_t *lock) {
    mutex_note_observer();
    wait_destroy((const void *)lock, "spin lock", CALLER);
    if (!is_free((void *)lock) && !run_is_detached())
        run_fail(FAILURE_MISUSE, "a spin lock is destroyed while it is locked");
    return 0;
}
