// The ways in which `auto` can make a run, and how it shares its steps among them.
#pragma once

#include "runtime/engine/engine.h"

enum arm {
    ARM_SITE,
    ARM_RANDOM,
    ARM_LOCKSTEP,
    ARM_PCT,
    ARM_POS,
    ARM_SURW,
    ARM_BIASED,
    ARM_DELAY,
    ARM_QL,
    ARM_REVISIT, // returns to a rare trait, and lets another arm go on from there
    ARM_COUNT,
};

// Zeroed at first, and kept between runs.
struct ledger {
    double spent[ARM_COUNT]; // steps, each divided by the arm's weight at the time
    float yield[ARM_COUNT];  // of new traits in its recent runs
    uint64_t runs, steps;
    enum arm latest;
    float latest_weight;
};

// Picks the arm that is furthest behind its share. `resting`
// has a bit for each arm that has nothing to do.
enum arm arms_pick(struct ledger *ledger, uint32_t resting);

// The run that is ending showed new traits of this many kinds.
void arms_settle(struct ledger *ledger, uint32_t kinds);

// An arm that can take over in the middle of a run.
enum arm arms_draw_sequel(void);

// The arm's strategy, with parameters drawn for one run.
struct recipe arms_draw_recipe(enum arm arm);
