// The program's heap. It lies in the snapshot, so resetting it is nothing special.
//
// Each of the first seats takes small blocks from a nursery of its own, so that their addresses do
// not depend on how allocations by different workers interleave.
#pragma once

#include "runtime/machine/layout.h"

enum { HEAP_ALIGNMENT = 16 };

// NULL if there is no room. `alignment` is a power of two.
void *heap_allocate(uint32_t seat, size_t bytes, size_t alignment, bool zeroed);

enum heap_status { HEAP_LIVE, HEAP_FREED, HEAP_FOREIGN };

enum heap_status heap_status(const void *block);

// Marks a live block as freed, but keeps it from being used again until heap_free.
void heap_retire(void *block);

// These take only a live or retired block.
void heap_free(void *block);
size_t heap_capacity(const void *block);

// Refuses to grow much past `bytes` for the rest of the run.
void heap_limit(size_t bytes);

// Adds the heap to the snapshot.
void heap_track(void);

INLINE bool heap_contains(const void *address) {
    return (uintptr_t)address - LAYOUT_HEAP < LAYOUT_HEAP_BYTES;
}
