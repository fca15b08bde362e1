// The vocabulary that the runtime and the tool share: steps, and the choices between them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum access {
    ACCESS_NONE,
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_ALL, // an effect that Heddle cannot bound, which conflicts with everything
};

enum operation {
#define OPERATION(id, name, access) OP_##id,
#include "channel/operations.def"
#undef OPERATION
    OPERATION_COUNT
};

// What a worker does next. It announces this before it is scheduled.
struct step {
    uintptr_t site;   // the return address of the call that announced it
    uintptr_t object; // the first byte of the footprint
    uintptr_t other;  // a second object, written (the mutex of a condition wait), or 0
    uint32_t size;    // bytes at `object`; a synchronisation object counts as one
    enum operation operation;
};

static inline enum access operation_access(enum operation operation) {
    static const uint8_t accesses[] = {
#define OPERATION(id, name, access) access,
#include "channel/operations.def"
#undef OPERATION
    };
    return accesses[operation];
}

static inline const char *operation_name(enum operation operation) {
    static const char *const names[] = {
#define OPERATION(id, name, access) name,
#include "channel/operations.def"
#undef OPERATION
    };
    return names[operation];
}

static inline bool operation_takes_lock(enum operation operation) {
    return operation == OP_LOCK || operation == OP_SPIN_LOCK || operation == OP_TRY_LOCK ||
           operation == OP_READ_LOCK || operation == OP_WRITE_LOCK;
}

// Whether a worker that takes such a step is asking for others to run.
static inline bool operation_gives_way(enum operation operation) {
    return operation == OP_YIELD || operation == OP_SLEEP || operation == OP_SPIN;
}

// One part of a footprint.
struct touch {
    uintptr_t object;
    uint32_t size;
    enum access access;
};

static inline struct touch step_touch(const struct step *step) {
    return (struct touch){step->object, step->size, operation_access(step->operation)};
}

// Whether the order of two touches by different workers can matter.
static inline bool touch_conflicts(const struct touch *a, const struct touch *b) {
    if (a->access == ACCESS_ALL || b->access == ACCESS_ALL)
        return true;
    return a->access != ACCESS_NONE && b->access != ACCESS_NONE &&
           (a->access == ACCESS_WRITE || b->access == ACCESS_WRITE) &&
           a->object < b->object + b->size && b->object < a->object + a->size;
}

// The same for two steps, as they were announced.
static inline bool step_conflicts(const struct step *a, const struct step *b) {
    struct touch first = step_touch(a), second = step_touch(b);
    if (touch_conflicts(&first, &second))
        return true;
    if (first.access == ACCESS_NONE || second.access == ACCESS_NONE)
        return false;
    return (a->other && (a->other == b->object || a->other == b->other)) ||
           (b->other && b->other == a->object);
}

// Everything that one run may do differently from another. Traces store these numbers.
enum choice_kind {
    CHOICE_WORKER = 0,   // which worker steps; the value is its seat
    CHOICE_WAITER = 1,   // which waiter a signal wakes; the value counts from the lowest seat
    CHOICE_SPURIOUS = 2, // 1 if a spurious event happens
    CHOICE_DATA = 3,     // a value that the program asked for
    CHOICE_STALL = 4,    // what the search for spinning workers concluded: an `enum stall`
};

enum stall {
    STALL_PROBE = 0,    // the clock stops while the engine looks for a repeating state
    STALL_NONE = 1,     // it found none
    STALL_WAITING = 2,  // every runnable worker spins, so time moves on
    STALL_LIVELOCK = 3, // and nothing can ever change that
};

// One entry of the choice log.
typedef uint32_t choice;

enum { CHOICE_VALUE_BITS = 28, CHOICE_VALUE_LIMIT = 1 << CHOICE_VALUE_BITS };

static inline choice choice_make(enum choice_kind kind, uint32_t value) {
    return (uint32_t)kind << CHOICE_VALUE_BITS | value;
}

static inline enum choice_kind choice_kind(choice entry) {
    return entry >> CHOICE_VALUE_BITS;
}

static inline uint32_t choice_value(choice entry) {
    return entry & (CHOICE_VALUE_LIMIT - 1);
}
