// Loaded coins: data choices that lean one way for a whole run, each site in its own way.
#pragma once

#include "runtime/engine/engine.h"

enum { COINS_FAIRNESS_BOUND = 1 << 14 };

// Whether a strategy may now prefer some values to others. It may not while a liveness monitor is
// hot, since a timer that it never fired would look like a bug. Nor may it keep a loop that retries
// on a coin going for ever.
INLINE bool coins_may_lean(void) {
    return !engine.watch_step && engine.choice_count < COINS_FAIRNESS_BOUND;
}

// Draws how the coins of a run are loaded.
void coins_load(void);

// A strategy's `pick_value`.
uint32_t coins_pick_value(enum choice_kind kind, uint32_t count);
