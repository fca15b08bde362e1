// What a program has said of its state, hashed for strategies that look for new ones. Each value is
// 0 until something is said, and the same for the same state in every run.
#pragma once

#include "runtime/machine/hash.h"

// `worker->portrait`.
struct portrait {
    uint64_t inbox;    // the types of its messages, in order
    uint64_t state;    // of its state machine
    uint64_t observed; // the last value that it gave heddle_observe
};

// `engine.portrait`: hashes of all workers' portraits, always up to date.
struct group_portrait {
    uint64_t inboxes, states;
    uint64_t observed; // with monitors' shares, and those of workers that have finished
    uint64_t faults;   // how many failures the run has injected, by choice or by message
};

// Changes one owner's share of a sum, which does not depend on the order of changes.
INLINE void portrait_set(uint64_t *sum, uint64_t *share, uint64_t value, uint64_t owner) {
    *sum += hash_mix(owner + value * HASH_SPREAD) - hash_mix(owner + *share * HASH_SPREAD);
    *share = value;
}
