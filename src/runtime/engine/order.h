// What front ends tell the engine beyond the steps that they announce: who hands over to whom, and
// what else a step turned out to touch. Nothing listens in a plain sampling run.
#pragma once

#include "channel/step.h"
#include "runtime/machine/base.h"

struct order_listener {
    void (*release)(uintptr_t object);
    void (*acquire)(uintptr_t object); // a worker begins by acquiring its own object
    void (*renew)(struct span span);
    void (*begin_run)(void);
};

// Set only in a run of an exhaustive search. All but the last two concern the running step.
struct footprint_listener {
    void (*touch)(uintptr_t object, enum access access);
    void (*only_read)(void);
    void (*release)(uintptr_t object);

    // It could not have been taken without the step at this place in the choice log.
    void (*follow)(uint64_t choice_index);

    // Sets of bits that a front end learns about which steps conflict, for the whole search.
    uint64_t (*recall)(uint64_t key);
    void (*learn)(uint64_t key, uint64_t bits);
};

extern HIDDEN const struct order_listener *order_listener;
extern HIDDEN const struct footprint_listener *footprint_listener;

// All that the running worker has done happens before whatever follows a later acquire of `object`.
INLINE void order_release(uintptr_t object) {
    if (UNLIKELY(order_listener))
        order_listener->release(object);
}

INLINE void order_acquire(uintptr_t object) {
    if (UNLIKELY(order_listener))
        order_listener->acquire(object);
}

// This memory has just been mapped, so earlier accesses to its addresses were to something else.
INLINE void order_renew(struct span span) {
    if (UNLIKELY(order_listener))
        order_listener->renew(span);
}

// Adds an object to the footprint of the step that the running worker is taking.
INLINE void engine_touch(uintptr_t object, enum access access) {
    if (UNLIKELY(footprint_listener))
        footprint_listener->touch(object, access);
}

// The step announced a write, and has turned out only to read.
INLINE void engine_only_read(void) {
    if (UNLIKELY(footprint_listener))
        footprint_listener->only_read();
}

// The step lets go of an object that it announced. Until now, whoever waited for that was blocked.
INLINE void engine_let_go(uintptr_t object) {
    if (UNLIKELY(footprint_listener))
        footprint_listener->release(object);
}
