// Hashing and pseudo-random numbers.
#pragma once

#include "runtime/machine/base.h"

// Steps a generator whose state may start at any value (Wang Yi's wyrand).
INLINE uint64_t random_next(uint64_t *state) {
    *state += 0xa0761d6478bd642f;
    unsigned __int128 product = (unsigned __int128)*state * (*state ^ 0xe7037ed1a0b428db);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

// Multiplied by this, numbers that are near no longer stand for each other in a sum.
#define HASH_SPREAD UINT64_C(0x9e3779b97f4a7c15)

INLINE uint64_t hash_mix(uint64_t value) {
    return random_next(&value);
}

INLINE uint64_t hash_pair(uint64_t a, uint64_t b) {
    b ^= random_next(&a);
    return random_next(&b);
}

uint64_t hash_span(struct span span, uint64_t seed);
