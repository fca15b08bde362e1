// The locks of stdio streams, when a program takes them itself. glibc keeps them, and waits for one
// with a futex.
#include "runtime/engine/engine.h"
#include "runtime/engine/order.h"
#include "runtime/machine/libc.h"

#include <stdio.h>

static void announce(enum operation operation, FILE *stream, uintptr_t site) {
    if (engine_has_company())
        engine_step(operation, (uintptr_t)stream, site);
    engine_touch(0, ACCESS_ALL); // any step may use stdio, and wait for this lock unseen
}

EXPORT void flockfile(FILE *stream) {
    announce(OP_TRY_LOCK, stream, CALLER);
    REAL(flockfile)(stream);
    order_acquire((uintptr_t)stream);
}

EXPORT int ftrylockfile(FILE *stream) {
    announce(OP_TRY_LOCK, stream, CALLER);
    int error = REAL(ftrylockfile)(stream);
    if (!error)
        order_acquire((uintptr_t)stream);
    return error;
}

EXPORT void funlockfile(FILE *stream) {
    announce(OP_UNLOCK, stream, CALLER);
    order_release((uintptr_t)stream);
    REAL(funlockfile)(stream);
}
