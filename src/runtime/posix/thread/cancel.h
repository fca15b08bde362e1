// Cancellation.
#pragma once

#include "runtime/posix/thread/thread.h"

// Whether libc, or the kind of system call that is under way, rules cancellation out.
bool cancel_is_barred(void);

INLINE bool cancel_is_due(void) {
    const struct thread *thread = thread_self();
    return UNLIKELY(thread->cancel_pending) && !thread->cancel_disabled && !cancel_is_barred();
}

// A cancellation point.
INLINE void cancel_test(void) {
    if (cancel_is_due())
        thread_exit(PTHREAD_CANCELED);
}

// Anywhere else, only asynchronous cancellation acts.
INLINE void cancel_test_async(void) {
    if (thread_self()->cancel_async)
        cancel_test();
}
