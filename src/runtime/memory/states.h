// The store of shadow states: see shadow.h.
#pragma once

#include "runtime/memory/shadow.h"

// A state's name is the place of its first mark. One with no bytes follows its last.
struct states {
    struct mark *marks; // those of this run
    state_name first;   // the name of `marks[0]`
    size_t used, limit; // past the limit, it is time for states_collect
};

extern HIDDEN struct states states_store;

INLINE bool states_is_empty(state_name state) {
    return state < states_store.first;
}

INLINE const struct mark *states_marks(state_name state) {
    static const struct mark none;
    return states_is_empty(state) ? &none : &states_store.marks[state - states_store.first];
}

// Where to write the marks of a state before naming it.
INLINE struct mark *states_draft(void) {
    return &states_store.marks[states_store.used];
}

void states_boot(void);

// Empties every state. False if names are running out, and states_collect must be called.
bool states_begin_run(void);

// Names the draft, which ends before `end`. A state equal to a recent one gets the same name.
state_name states_name(struct mark *end);

// Drops the states that none of these cells names, and renames the rest.
void states_collect(state_name *cells, size_t count);
