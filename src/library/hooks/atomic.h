// The hooks that replace atomic operations in code built with -fsanitize=thread.
//
// libheddle and the runtime both include this, once each. The operations are the same for both, and
// really atomic; each defines the functions below, which say what happens around them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum atomic_kind { ATOMIC_LOAD, ATOMIC_STORE, ATOMIC_UPDATE, ATOMIC_COMPARE };

struct atomic_call {
    enum atomic_kind kind;
    uintptr_t address, size, site;
};

#define AROUND static inline __attribute__((always_inline))

AROUND void atomic_before(struct atomic_call call);

// `kind` is what the call turned out to be, so a comparison that failed is a load. `value` is the
// low half of what the object now holds.
AROUND void atomic_after(struct atomic_call call, enum atomic_kind kind, int order, uint64_t value);

// Whether a weak comparison fails although the values are equal.
AROUND bool atomic_fails_spuriously(void);

typedef uint8_t word8;
typedef uint16_t word16;
typedef uint32_t word32;
typedef uint64_t word64;
typedef unsigned __int128 word128;

#define ATOMIC_HOOK(result, bits, name, ...)                                                       \
    __attribute__((visibility("default"))) result __tsan_atomic##bits##_##name(__VA_ARGS__);       \
    __attribute__((target("cx16"))) result __tsan_atomic##bits##_##name(__VA_ARGS__)

#define ATOMIC_BEGIN(kind)                                                                         \
    struct atomic_call call = {kind, (uintptr_t)object, sizeof *object,                            \
                               (uintptr_t)__builtin_return_address(0)};                            \
    atomic_before(call)

#define ATOMIC_SWAP(expected, desired) __sync_val_compare_and_swap(object, expected, desired)

// Only a swap reads 16 bytes at once.
#define ATOMIC_READ() (sizeof *object > 8 ? ATOMIC_SWAP(0, 0) : *object)

// Replaces `old` with `formula`, which it leaves in `value`.
#define ATOMIC_REPLACE(bits, formula)                                                              \
    word##bits old, value;                                                                         \
    do {                                                                                           \
        old = *object;                                                                             \
        value = formula;                                                                           \
    } while (ATOMIC_SWAP(old, value) != old)

#define ATOMIC_UPDATE_HOOK(bits, name, formula)                                                    \
    ATOMIC_HOOK(word##bits, bits, name, volatile word##bits *object, word##bits operand,           \
                int order) {                                                                       \
        ATOMIC_BEGIN(ATOMIC_UPDATE);                                                               \
        ATOMIC_REPLACE(bits, formula);                                                             \
        atomic_after(call, ATOMIC_UPDATE, order, value);                                           \
        return old;                                                                                \
    }

// Leaves what it saw in `old`, and whether it wrote in `swapped`.
#define ATOMIC_COMPARE(bits, wanted, is_weak)                                                      \
    ATOMIC_BEGIN(ATOMIC_COMPARE);                                                                  \
    bool spurious = (is_weak) && *object == (wanted) && atomic_fails_spuriously();                 \
    word##bits old = spurious ? (wanted) : ATOMIC_SWAP(wanted, desired);                           \
    bool swapped = !spurious && old == (wanted);                                                   \
    atomic_after(call, swapped ? ATOMIC_UPDATE : ATOMIC_LOAD, swapped ? order : failure_order,     \
                 swapped ? desired : old)

#define ATOMIC_COMPARE_HOOK(bits, name, is_weak)                                                   \
    ATOMIC_HOOK(int, bits, name, volatile word##bits *object, word##bits *expected,                \
                word##bits desired, int order, int failure_order) {                                \
        ATOMIC_COMPARE(bits, *expected, is_weak);                                                  \
        if (!swapped)                                                                              \
            *expected = old;                                                                       \
        return swapped;                                                                            \
    }

#define ATOMIC_HOOKS(bits)                                                                         \
    ATOMIC_HOOK(word##bits, bits, load, volatile word##bits *object, int order) {                  \
        ATOMIC_BEGIN(ATOMIC_LOAD);                                                                 \
        word##bits value = ATOMIC_READ();                                                          \
        atomic_after(call, ATOMIC_LOAD, order, value);                                             \
        return value;                                                                              \
    }                                                                                              \
    ATOMIC_HOOK(void, bits, store, volatile word##bits *object, word##bits operand, int order) {   \
        ATOMIC_BEGIN(ATOMIC_STORE);                                                                \
        ATOMIC_REPLACE(bits, operand);                                                             \
        atomic_after(call, ATOMIC_STORE, order, value);                                            \
    }                                                                                              \
    ATOMIC_UPDATE_HOOK(bits, exchange, operand)                                                    \
    ATOMIC_UPDATE_HOOK(bits, fetch_add, old + operand)                                             \
    ATOMIC_UPDATE_HOOK(bits, fetch_sub, old - operand)                                             \
    ATOMIC_UPDATE_HOOK(bits, fetch_and, (old & operand))                                           \
    ATOMIC_UPDATE_HOOK(bits, fetch_or, old | operand)                                              \
    ATOMIC_UPDATE_HOOK(bits, fetch_xor, old ^ operand)                                             \
    ATOMIC_UPDATE_HOOK(bits, fetch_nand, ~(old & operand))                                         \
    ATOMIC_COMPARE_HOOK(bits, compare_exchange_strong, false)                                      \
    ATOMIC_COMPARE_HOOK(bits, compare_exchange_weak, true)                                         \
    ATOMIC_HOOK(word##bits, bits, compare_exchange_val, volatile word##bits *object,               \
                word##bits expected, word##bits desired, int order, int failure_order) {           \
        ATOMIC_COMPARE(bits, expected, false);                                                     \
        return old;                                                                                \
    }

ATOMIC_HOOKS(8)
ATOMIC_HOOKS(16)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)
ATOMIC_HOOKS(128)
