// Sections, whose objects become a step's footprint and its happens-before edges.
#pragma once

#include "runtime/library/member.h"

void section_begin_run(void);

// As with a read-write lock, readers hand over to writers only.
INLINE uintptr_t readers_of(uintptr_t object) {
    return object ^ (uintptr_t)1 << 55;
}

// The running step accesses an object.
INLINE void section_declare(uintptr_t object, enum heddle_access access) {
    engine_touch(object, access == HEDDLE_WRITE ? ACCESS_WRITE : ACCESS_READ);
    order_acquire(object);
    if (access == HEDDLE_WRITE)
        order_acquire(readers_of(object));
}

// A whole section that writes one object.
void section_publish(uintptr_t object);
