// Where accesses came from. A plain search keeps none of this, since a replay finds the same race.
#pragma once

#include "runtime/memory/access.h"

INLINE bool origins_are_wanted(void) {
    return plan.replay || plan.model.promoted[0] || plan.model.suppresses;
}

// Describes an access that the running worker is making, as fully as this run needs: its site, or
// for suppressions its stack, or in a replay everything.
void origins_describe(const struct memory_access *access, struct witness *witness);

// The same, as a number for a mark; 0 if there is no room.
uint32_t origins_enter(const struct memory_access *access);

// For 0, one with nothing known.
const struct witness *origins_recall(uint32_t origin);

// A replay calls these for every edge, to know which locks each worker holds.
void origins_note_acquire(uintptr_t object);
void origins_note_release(uintptr_t object);
