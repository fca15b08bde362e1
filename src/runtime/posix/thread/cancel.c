#include "runtime/posix/thread/cancel.h"

#include "runtime/engine/stall.h"

EXPORT int pthread_cancel(pthread_t handle) {
    struct worker *worker = thread_find(handle);
    if (!worker)
        return ESRCH;
    engine_step(OP_CANCEL, worker_object(worker), CALLER);
    struct thread *thread = thread_of(worker);
    if (thread->finished || thread->cancel_pending)
        return 0;
    thread->cancel_pending = true;
    if (worker == engine.current) {
        cancel_test_async();
        return 0;
    }
    if (!thread->cancel_disabled)
        engine_interrupt(worker);
    engine_resume(worker_object(worker), CALLER);
    return 0;
}

EXPORT void pthread_testcancel(void) {
    stall_suspect(OP_TEST_CANCEL);
    engine_step(OP_TEST_CANCEL, 0, CALLER);
    cancel_test();
}

// Both settings are 0 by default and 1 otherwise. A request may come just before either changes.
static int change(bool *setting, int value, int *before, uintptr_t site) {
    if (value != 0 && value != 1)
        return EINVAL;
    if (*setting != value && thread_self()->cancel_async)
        engine_step(OP_TEST_CANCEL, 0, site);
    if (before)
        *before = *setting;
    *setting = value;
    cancel_test_async();
    return 0;
}

EXPORT int pthread_setcancelstate(int state, int *before) {
    return change(&thread_self()->cancel_disabled, state, before, CALLER);
}

EXPORT int pthread_setcanceltype(int type, int *before) {
    return change(&thread_self()->cancel_async, type, before, CALLER);
}
