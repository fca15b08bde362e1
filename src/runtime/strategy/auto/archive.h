// The behaviour that a job's runs have shown, how often, and a way back to each.
//
// A *trait* is a hash of something that happened. Traits of different kinds are kept apart, so that
// a kind with endless variety cannot drown one in which something new is rare.
#pragma once

#include "runtime/engine/engine.h"

enum trait_kind {
    TRAIT_ORDER,  // a site followed another at an object, for the nth time in the run
    TRAIT_VALUE,  // one variable held a value
    TRAIT_MEMORY, // all variables together did
    TRAIT_WORKER, // an actor was in a state, with an inbox
    TRAIT_KIND_COUNT,
};

enum {
    TRAIT_BITS = 15,
    TRAIT_SLOTS = 1 << TRAIT_BITS,
    MAX_PATH = 1 << 14, // what comes later in a run is not noted
    PATH_STORE = 1 << 22,
};

// Zeroed at first, and kept between runs. Traits that collide are taken for one.
struct archive {
    struct shelf {
        uint32_t count;
        uint16_t occupied[TRAIT_SLOTS];
        struct record {
            uint16_t sightings;
            uint16_t
                lead; // MAX_PATH less the length of the shortest path there, or 0 if none is kept
        } records[TRAIT_SLOTS];
        uint64_t starts[TRAIT_SLOTS]; // of those paths in `choices`, counting every lap
    } shelves[TRAIT_KIND_COUNT];
    uint64_t stored;
    choice choices[PATH_STORE]; // a ring
};

// The choices that led to a trait.
struct route {
    const choice *choices;
    uint32_t length;
};

void archive_begin_run(struct archive *archive);

// Returns the number of kinds of which the run showed a new trait.
uint32_t archive_end_run(struct archive *archive);

void archive_file(struct archive *archive, enum trait_kind kind, uint32_t slot);

// The run has shown a trait, just after its latest choice.
INLINE void archive_note(struct archive *archive, enum trait_kind kind, uint64_t trait) {
    uint32_t slot = hash_mix(trait) % TRAIT_SLOTS;
    struct record *record = &archive->shelves[kind].records[slot];
    if (UNLIKELY(engine.choice_count + record->lead < MAX_PATH))
        archive_file(archive, kind, slot);
    record->sightings += record->sightings < UINT16_MAX;
}

bool archive_is_empty(const struct archive *archive);

// A route to a trait that has seldom been seen, or else an empty one. It lasts until the run ends.
struct route archive_pick_route(struct archive *archive);
