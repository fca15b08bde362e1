// Shadow memory: for each *granule* of eight bytes, a *cell* of four that names its state.
//
// A state is an immutable list of marks: just those accesses that a later one might race with. It
// is exact, byte by byte, for any number of workers. Granules with the same history share a state,
// and within an epoch the same access always turns the same state into the same next one. So nearly
// every access is one look in a cache of such transitions.
//
// The names of states keep counting from run to run, and one from an earlier run means no marks.
#pragma once

#include "runtime/memory/access.h"

enum {
    GRANULE_BYTES = 8,
    CHUNK_BYTES = 256 << 10, // of the program's memory, whose cells lie together
    TRANSITION_SLOTS = 8192,
};

typedef uint32_t state_name;

struct transition {
    uint64_t key; // see shadow_key
    state_name next;
    uint32_t origin;
};

struct shadow {
    state_name **chunks; // by address; NULL for one that has never been accessed
    size_t chunk_limit;  // 0 until there is instrumented code

    // By kind, size less one, and first byte. The excess keeps rows out of each other's cache sets.
    struct transition transitions[EFFECT_KINDS][GRANULE_BYTES][GRANULE_BYTES][TRANSITION_SLOTS + 4];
};

extern HIDDEN struct shadow shadow;

// A stamp is an epoch in the upper half of a word. No transition has the key of a stamp of 0.
INLINE uint64_t shadow_key(uint64_t stamp, state_name state) {
    return stamp + state + 1;
}

// Records a plain access within one granule, if the running worker has a stamp and the transition
// is known.
INLINE bool shadow_record_quickly(uintptr_t address, size_t size, enum effect kind) {
    size_t index = address / CHUNK_BYTES, first = address % GRANULE_BYTES;
    if (UNLIKELY(index >= shadow.chunk_limit || !shadow.chunks[index]))
        return false;
    state_name *cell = &shadow.chunks[index][address % CHUNK_BYTES / GRANULE_BYTES], state = *cell;
    const struct transition *known =
        &shadow.transitions[kind][size - 1][first][state % TRANSITION_SLOTS];
    if (UNLIKELY(known->key != shadow_key(engine.current->stamp, state)))
        return false;
    *cell = known->next;
    return true;
}

void shadow_boot(void);
void shadow_begin_run(void);

// Records any access by the running worker, which must be in an epoch. It calls race_judge for each
// mark that the access races with, and race_fail for one of a free.
void shadow_record(const struct memory_access *access, uint32_t origin);

// Like that, but it passes over granules that have no marks, so it is quick for untouched memory.
void shadow_record_sparsely(const struct memory_access *access, uint32_t origin);

// Whether an access would race with another in its first granule, were neither atomic.
bool shadow_is_contested(const struct memory_access *access);

// The mark of the free that covers an address, or NULL.
const struct mark *shadow_find_free(uintptr_t address);

// This memory is new.
void shadow_forget(struct span span);
