// Calls of libc that take a lock of their own. Each is atomic, but two in a row are not, and their
// order shows. So in an instrumented program, which may be verified, each is a step.
#pragma once

#include "runtime/engine/engine.h"
#include "runtime/memory/memory.h"

INLINE bool locked_calls_are_steps(void) {
    return UNLIKELY(memory_is_watched) && engine_has_company() && !engine.muted;
}

// Precedes a call that reads or changes `state`.
INLINE void locked_calls_enter(const void *state, uintptr_t site) {
    if (locked_calls_are_steps())
        engine_step(OP_LOCKED_CALL, (uintptr_t)state, site);
}
