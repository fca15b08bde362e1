// Ways of picking a worker that several strategies share.
#pragma once

#include "runtime/engine/engine.h"

INLINE bool pick_odds(uint32_t one_in) {
    return strategy_draw_below(one_in) == 0;
}

// Uniform in [0, 1).
INLINE float pick_fraction(void) {
    return (float)(strategy_draw() >> 40) / (1 << 24);
}

INLINE uint32_t pick_any(const struct seats *set) {
    return seats_select(set, strategy_draw_below(seats_count(set)));
}

// Any member but `seat`, which must be one of at least two.
INLINE uint32_t pick_other(const struct seats *set, uint32_t seat) {
    uint32_t rank = strategy_draw_below(seats_count(set) - 1), other = seats_select(set, rank);
    return other < seat ? other : seats_select(set, rank + 1);
}

// The member with the highest score. Of equals, it is the last.
INLINE uint32_t pick_best(const struct seats *set, uint64_t (*score)(uint32_t seat)) {
    uint32_t best = 0;
    uint64_t highest = 0;
    for (uint32_t i = 0; i < seats_width; i++) {
        for (uint64_t rest = set->words[i]; rest; rest &= rest - 1) {
            uint32_t seat = i * 64 + __builtin_ctzll(rest);
            uint64_t value = score(seat);
            best = value >= highest ? seat : best;
            highest = greater(highest, value);
        }
    }
    return best;
}

// The seat of the worker that stepped last, or that is asking for a value.
INLINE uint32_t pick_last(void) {
    return worker_seat(engine.current);
}

// Whether that worker can go on, and has not asked for others to run.
INLINE bool pick_can_stay(const struct seats *enabled) {
    return seats_has(enabled, pick_last()) && seats_has(&engine_sets.ready, pick_last()) &&
           !operation_gives_way(engine.current->step.operation);
}

// Whether a step only leads up to its worker's next one. Taking these at once brings every worker
// to a step whose order matters. But in a plain binary they hide stores, so no strategy does that
// in every run.
INLINE bool step_is_preamble(const struct step *step) {
    enum operation operation = step->operation;
    return operation == OP_START || operation == OP_RESUME || operation == OP_CREATE ||
           operation == OP_SPAWN || operation == OP_JOIN;
}

// The values of a `starts` parameter: whether preambles go first in no run, in most, or in all.
enum starts { STARTS_RANKED, STARTS_MIXED, STARTS_FIRST };

INLINE bool pick_preambles_first(enum starts starts) {
    enum { RANKED_ODDS = 8 };
    return starts == STARTS_MIXED ? !pick_odds(RANKED_ODDS) : starts == STARTS_FIRST;
}

// Whether a step names an object that others can contend for.
INLINE bool step_contends(const struct step *step) {
    return operation_access(step->operation) != ACCESS_NONE && !step_is_preamble(step);
}
