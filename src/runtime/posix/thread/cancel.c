#include "runtime/posix/thread/cancel.h"

#include "runtime/engine/stall.h"
#include "runtime/machine/libc.h"
#include "runtime/posix/system/call.h"

#include <sys/mman.h>

// libc's own settings, which the program's calls never reach.
static int peek(int (*set)(int, int *)) {
    int setting;
    set(0, &setting);
    set(setting, NULL);
    return setting;
}

// glibc 2.41 makes all its cancellable calls from one instruction, which any of them will show.
static uintptr_t find_cancellable_site(struct thread *thread) {
    uintptr_t site = thread->raw_call_site;
    thread->cancel_pending = false;
    REAL(msync)(NULL, 0, 0);
    thread->cancel_pending = true;
    thread->raw_call_site = site;
    return call_latest_raw_site;
}

bool cancel_is_barred(void) {
    struct thread *thread = thread_self();
    if (peek(REAL(pthread_setcancelstate)) == PTHREAD_CANCEL_DISABLE)
        return true;
    // Older versions turn asynchronous around such a call.
    return thread->raw_call_site && !thread->cancel_async &&
           peek(REAL(pthread_setcanceltype)) == PTHREAD_CANCEL_DEFERRED &&
           thread->raw_call_site != find_cancellable_site(thread);
}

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
