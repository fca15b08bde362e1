// How much of a program's state machines a job has used.
#pragma once

#include "channel/sizes.h"

#include <stdint.h>

// A state machine or monitor, a state of it, a rule of that state for an event, or a transition
// that the rule made, according to how many names are not empty.
struct feature {
    uint64_t key, count;
    char machine[FEATURE_NAME_BYTES], state[FEATURE_NAME_BYTES];
    char event[FEATURE_NAME_BYTES], target[FEATURE_NAME_BYTES];
};

// How often a job's runs have used each feature, in the order of the program's tables.
struct coverage {
    _Atomic uint32_t count;
    uint32_t slots[2 * MAX_FEATURES]; // by key: an index plus one
    struct feature features[MAX_FEATURES];
};
