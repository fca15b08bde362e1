// The hash that the runtime and the tool must agree on.
#pragma once

#include <stdint.h>

// Steps a generator whose state may start at any value (Wang Yi's wyrand).
static inline uint64_t random_next(uint64_t *state) {
    *state += 0xa0761d6478bd642f;
    unsigned __int128 product = (unsigned __int128)*state * (*state ^ 0xe7037ed1a0b428db);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static inline uint64_t hash_pair(uint64_t a, uint64_t b) {
    b ^= random_next(&a);
    return random_next(&b);
}

// Main's name is 0. Minimised traces store names, so this is part of their format.
static inline uint64_t name_of_child(uint64_t parent, uint32_t ordinal) {
    return hash_pair(parent, ordinal);
}
