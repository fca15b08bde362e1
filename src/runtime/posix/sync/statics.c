// The guards of C++'s function statics, as the Itanium ABI has them. Compiled code reads the first
// byte in line, and calls here only while it is clear.
#include "runtime/posix/thread/wait.h"

struct guard {
    bool is_done, is_taken;
};

EXPORT int __cxa_guard_acquire(struct guard *guard);
EXPORT void __cxa_guard_abort(struct guard *guard);
EXPORT void __cxa_guard_release(struct guard *guard);

static bool is_at_rest(void *guard) {
    return !((struct guard *)guard)->is_taken;
}

int __cxa_guard_acquire(struct guard *guard) {
    struct wait wait = {OP_ONCE, (uintptr_t)guard, CALLER, .is_ready = is_at_rest,
                        .context = guard};
    if ((engine_has_company() || guard->is_taken) && !engine.muted) {
        do
            wait_until(&wait, NEVER);
        while (guard->is_taken);
        if (guard->is_done)
            engine_only_read();
    }
    order_acquire((uintptr_t)guard);
    guard->is_taken = !guard->is_done;
    queue_recheck((uintptr_t)guard);
    return guard->is_taken;
}

void __cxa_guard_abort(struct guard *guard) {
    order_release((uintptr_t)guard);
    engine_touch((uintptr_t)guard, ACCESS_WRITE);
    guard->is_taken = false;
    if (queue_recheck((uintptr_t)guard) || engine.fine_steps)
        engine_resume((uintptr_t)guard, CALLER);
}

void __cxa_guard_release(struct guard *guard) {
    guard->is_done = true;
    __cxa_guard_abort(guard);
}
