// Sets of seats. A seat is a small number that a worker holds for as long as it can be named.
#pragma once

#include "channel/channel.h"
#include "runtime/machine/base.h"

struct seats {
    uint64_t words[MAX_SEATS / 64];
};

// How many words of a set the current run has used. All others are zero in every set.
extern HIDDEN uint32_t seats_width;

enum { NO_SEAT = MAX_SEATS };

INLINE bool seats_has(const struct seats *set, uint32_t seat) {
    return set->words[seat / 64] >> seat % 64 & 1;
}

INLINE void seats_add(struct seats *set, uint32_t seat) {
    set->words[seat / 64] |= 1ULL << seat % 64;
}

INLINE void seats_remove(struct seats *set, uint32_t seat) {
    set->words[seat / 64] &= ~(1ULL << seat % 64);
}

INLINE void seats_assign(struct seats *set, uint32_t seat, bool member) {
    uint64_t *word = &set->words[seat / 64];
    *word = (*word & ~(1ULL << seat % 64)) | (uint64_t)member << seat % 64;
}

INLINE void seats_add_all(struct seats *set, const struct seats *others) {
    set->words[0] |= others->words[0];
    for (uint32_t i = 1; UNLIKELY(i < seats_width); i++)
        set->words[i] |= others->words[i];
}

INLINE void seats_remove_all(struct seats *set, const struct seats *others) {
    set->words[0] &= ~others->words[0];
    for (uint32_t i = 1; UNLIKELY(i < seats_width); i++)
        set->words[i] &= ~others->words[i];
}

INLINE void seats_copy(struct seats *set, const struct seats *original) {
    set->words[0] = original->words[0];
    for (uint32_t i = 1; UNLIKELY(i < seats_width); i++)
        set->words[i] = original->words[i];
}

INLINE void seats_clear(struct seats *set) {
    seats_remove_all(set, set);
}

INLINE uint32_t seats_count(const struct seats *set) {
    uint32_t count = __builtin_popcountll(set->words[0]);
    for (uint32_t i = 1; UNLIKELY(i < seats_width); i++)
        count += __builtin_popcountll(set->words[i]);
    return count;
}

INLINE bool seats_include(const struct seats *set, const struct seats *others) {
    for (uint32_t i = 0; i < seats_width; i++)
        if (others->words[i] & ~set->words[i])
            return false;
    return true;
}

// The lowest member that is at least `from`, or NO_SEAT.
INLINE uint32_t seats_next(const struct seats *set, uint32_t from) {
    uint64_t mask = ~0ULL << from % 64;
    for (uint32_t i = from / 64; i < seats_width; i++, mask = ~0ULL)
        if (set->words[i] & mask)
            return i * 64 + __builtin_ctzll(set->words[i] & mask);
    return NO_SEAT;
}

// The member with `rank` members below it. There must be one.
INLINE uint32_t seats_select(const struct seats *set, uint32_t rank) {
    extern HIDDEN uint8_t seats_in_byte[256][8];
    uint64_t word = set->words[0];
    if (LIKELY(word < 256 && seats_width == 1)) // no branch here depends on the rank
        return seats_in_byte[word][rank];
    uint32_t seat = 0;
    for (uint32_t count; (count = __builtin_popcountll(word)) <= rank; rank -= count)
        word = set->words[(seat += 64) / 64];
    for (uint32_t count; (count = __builtin_popcountll(word & 255)) <= rank; rank -= count) {
        word >>= 8;
        seat += 8;
    }
    return seat + seats_in_byte[word & 255][rank];
}

// The body may remove the seat that it is given.
#define FOR_EACH_SEAT(seat, set)                                                                   \
    for (uint32_t seat = seats_next(set, 0); (seat) != NO_SEAT;                                    \
         (seat) = seats_next(set, (seat) + 1))

// Must be called before seats_select.
void seats_prepare(void);
