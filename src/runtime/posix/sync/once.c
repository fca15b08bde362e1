// One-time initialisation. glibc runs the routine, since it can clean up after one that throws.
// Either way it ends with a futex wake, which lets the waiters here go on.
#include "runtime/posix/sync/once.h"

#include "runtime/machine/libc.h"
#include "runtime/posix/thread/wait.h"

enum { IN_PROGRESS = 1, DONE = 2 };

static bool is_at_rest(void *once) {
    return !(*(pthread_once_t *)once & IN_PROGRESS);
}

void once_run(pthread_once_t *once, void (*routine)(void), uintptr_t site) {
    struct wait wait = {OP_ONCE, (uintptr_t)once, site, .is_ready = is_at_rest, .context = once};
    if ((!(*once & DONE) || engine.fine_steps) && engine_has_company() && !engine.muted) {
        // Whoever is picked first runs the routine, and the rest find that out when they are.
        do
            wait_until(&wait, NEVER);
        while (!is_at_rest(once));
        if (*once & DONE)
            engine_only_read();
    }
    order_acquire((uintptr_t)once);
    if (*once & DONE)
        return;
    REAL(pthread_once)(once, routine);
    queue_recheck((uintptr_t)once);
}

EXPORT int pthread_once(pthread_once_t *once, void (*routine)(void)) {
    once_run(once, routine, CALLER);
    return 0;
}
