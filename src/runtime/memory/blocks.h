// Heap blocks in an instrumented program. A freed one is marked in shadow memory, and waits a while
// before it is used again, so that a stale pointer meets the mark and not a new block.
#pragma once

#include "runtime/machine/heap.h"

void blocks_begin_run(void);
void blocks_note_allocation(const void *block);

// Frees a block for the call at `site`. It must be one that malloc returned, but may not be live.
void blocks_free(void *block, uintptr_t site);

void blocks_check_object_slowly(uintptr_t object);

// The running worker is synchronising on an object, which may lie in a freed block.
INLINE void blocks_check_object(uintptr_t object) {
    if (heap_contains((const void *)object))
        blocks_check_object_slowly(object);
}
