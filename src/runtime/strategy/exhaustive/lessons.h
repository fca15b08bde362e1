// This process's view of the lessons, which changes only between runs: see channel/expedition.h.
#pragma once

#include "runtime/engine/engine.h"

// Part of every key.
enum subject {
    SUBJECT_FOOTPRINT, // what a worker's steps at a site may touch, besides what they announce
    SUBJECT_SPIN,      // a site lies in a loop that has been seen to repeat its state
    SUBJECT_MODEL,     // how steps are seen has changed, as by so many promotions of racing sites
    SUBJECT_FRONT_END, // see footprint_recall
};

extern HIDDEN uint32_t lessons_subjects; // a bit for each on which anything is known

INLINE bool lessons_cover(enum subject subject) {
    return lessons_subjects & 1U << subject;
}

INLINE uint64_t lesson_key(enum subject subject, uint64_t what) {
    return hash_pair(subject, what) << 2 | subject;
}

bool lessons_are_current(void);

// Needs the expedition's lock.
void lessons_catch_up(void);

// The next lesson with this key after `previous`, which is NULL at first. NULL after the last.
const struct lesson *lessons_next(uint64_t key, const struct lesson *previous);

// Restarts the search, unless the lesson was known when this run began.
void lessons_learn(uint64_t key, struct touch touch);

// Whether this run has learned any, which makes the rest of it useless.
bool lessons_were_learned(void);
