// Counts distinct hashes in a fixed space, by Wegman's adaptive sampling.
//
// A census keeps every hash that starts with `level` zero bits, and raises the level when it fills.
// So it is exact up to CENSUS_CAPACITY, and within about 1% beyond. Most hashes then cost one test.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { CENSUS_CAPACITY = 1 << 14, CENSUS_SLOTS = 2 * CENSUS_CAPACITY, CENSUS_LEVELS = 48 };

// Levels use the two samples in turn, so that a process may be killed at any moment.
struct census {
    _Atomic uint32_t level;
    struct sample {
        uint32_t count;
        uint64_t slots[CENSUS_SLOTS];
    } samples[2];
};

static inline uint32_t census_level(const struct census *census) {
    return census->level % CENSUS_LEVELS;
}

static inline bool census_admits(uint32_t level, uint64_t hash) {
    return hash <= UINT64_MAX >> level;
}

static inline void census_insert(struct sample *sample, uint64_t hash) {
    for (uint64_t i = hash; i != hash + CENSUS_SLOTS; i++) {
        uint64_t *slot = &sample->slots[i % CENSUS_SLOTS];
        if (*slot == hash)
            return;
        if (!*slot) {
            *slot = hash;
            sample->count++;
            return;
        }
    }
}

static __attribute__((noinline, unused)) void census_raise_level(struct census *census) {
    uint32_t level = census_level(census) + 1;
    struct sample *thinner = memset(&census->samples[level % 2], 0, sizeof *thinner);
    const struct sample *full = &census->samples[(level + 1) % 2];
    for (const uint64_t *hash = full->slots; hash < full->slots + CENSUS_SLOTS; hash++)
        if (*hash && census_admits(level, *hash))
            census_insert(thinner, *hash);
    census->level = level;
}

static inline void census_add(struct census *census, uint64_t hash) {
    uint32_t level = census_level(census);
    if (!census_admits(level, hash))
        return;
    census_insert(&census->samples[level % 2], hash + !hash);
    if (census->samples[level % 2].count > CENSUS_CAPACITY)
        census_raise_level(census);
}

static inline uint64_t census_count(const struct census *census) {
    uint32_t level = census_level(census);
    return (uint64_t)census->samples[level % 2].count << level;
}

// Makes `census` count what either has seen.
static inline void census_merge(struct census *census, const struct census *other) {
    uint32_t level = census_level(other);
    while (census_level(census) < level)
        census_raise_level(census);
    const struct sample *sample = &other->samples[level % 2];
    for (const uint64_t *hash = sample->slots; hash < sample->slots + CENSUS_SLOTS; hash++)
        if (*hash)
            census_add(census, *hash);
}
