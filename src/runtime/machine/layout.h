// Where the runtime puts its memory. The addresses are fixed, and far from where the kernel maps
// things, so that what a program sees is the same in every process and on every back end.
#pragma once

#include "runtime/machine/base.h"

#define TERABYTE ((uintptr_t)1 << 40)

#define LAYOUT_STACKS (16 * TERABYTE)
#define LAYOUT_SEAT_BYTES ((uintptr_t)1 << 30)
#define LAYOUT_HEAP (32 * TERABYTE)
#define LAYOUT_HEAP_BYTES TERABYTE
#define LAYOUT_SEARCH (33 * TERABYTE)
#define LAYOUT_JOB (34 * TERABYTE)
#define LAYOUT_PRIVATE (35 * TERABYTE)
#define LAYOUT_END (80 * TERABYTE)

// Maps zeroed memory at `address`, in place of whatever was there. It costs nothing until touched.
void layout_map(uintptr_t address, size_t bytes, int protection);

// Zeroed, page-aligned memory for the runtime itself. It is never freed, and never reset.
void *layout_reserve(size_t bytes);

// Zeroes such memory, and gives its whole pages back.
void layout_discard(void *memory, size_t bytes);

// The runtime's own code and data.
struct span layout_runtime(void);

// Where the kernel put the executable.
extern HIDDEN uintptr_t layout_program;

// What to hash in place of an address, so that a seed gives the same search also where the kernel
// insists on placing modules at random. Any other number passes through.
INLINE uintptr_t layout_stable(uintptr_t address) {
    if (!span_contains((struct span){LAYOUT_END, 128 * TERABYTE}, address))
        return address;
    return address - layout_program < UINT32_MAX ? address - layout_program : address % PAGE_BYTES;
}
