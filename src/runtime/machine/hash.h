// Hashing and pseudo-random numbers.
#pragma once

#include "channel/hash.h"
#include "runtime/machine/base.h"

// Multiplied by this, numbers that are near no longer stand for each other in a sum.
#define HASH_SPREAD UINT64_C(0x9e3779b97f4a7c15)

INLINE uint64_t hash_mix(uint64_t value) {
    return random_next(&value);
}

uint64_t hash_span(struct span span, uint64_t seed);
