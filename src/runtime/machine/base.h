// What every file of the runtime uses.
//
// The runtime lives in other people's processes, so it keeps to these rules:
// - It imports only libc, and exports only what it marks EXPORT.
// - It never uses the program's heap or stdio, and leaves errno alone unless a wrapper must set it.
// - It calls the kernel through kernel.h, since any other system call is taken for the program's.
// - Its variables outlive a run, unless they are RUN_STATE or passed to snapshot_keep.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define UNUSED __attribute__((unused))
#define PRINTF(string, first) __attribute__((format(printf, string, first)))

// Exports a function under a second name.
#define EXPORT_ALIAS(name, function)                                                               \
    __asm__(".globl " #name "\n.type " #name ", @function\n.set " #name ", " #function)

// A variable that is put back between runs, as the program's own are.
#define RUN_STATE __attribute__((section(".run_state")))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

enum { PAGE_BYTES = 4096 };

struct span {
    uintptr_t begin, end;
};

INLINE bool span_contains(struct span span, uintptr_t address) {
    return address - span.begin < span.end - span.begin;
}

INLINE uintptr_t align_down(uintptr_t value, uintptr_t alignment) {
    return value & ~(alignment - 1);
}

INLINE uintptr_t align_up(uintptr_t value, uintptr_t alignment) {
    return align_down(value + alignment - 1, alignment);
}

INLINE uint64_t lesser(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

INLINE uint64_t greater(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}
