// What front ends tell the engine beyond the steps that they announce: who hands over to whom, and
// what else a step turned out to touch. Nothing listens in a plain sampling run.
#pragma once

#include "channel/step.h"
#include "runtime/machine/base.h"

struct order_listener {
    void (*release)(uintptr_t object);
    void (*acquire)(uintptr_t object);
};

extern HIDDEN const struct order_listener *order_listener;
extern HIDDEN void (*footprint_listener)(uintptr_t object, enum access access);

// All that the running worker has done happens before whatever follows a later acquire of `object`.
INLINE void order_release(uintptr_t object) {
    if (UNLIKELY(order_listener))
        order_listener->release(object);
}

INLINE void order_acquire(uintptr_t object) {
    if (UNLIKELY(order_listener))
        order_listener->acquire(object);
}

// Adds an object to the footprint of the step that the running worker is taking.
INLINE void engine_touch(uintptr_t object, enum access access) {
    if (UNLIKELY(footprint_listener))
        footprint_listener(object, access);
}
