// A random walk with a loaded coin: the worker that stepped last goes on with a set probability.
#include "runtime/strategy/kit/pick.h"

enum { STAY };

static float stay;

static uint32_t pick_worker(const struct seats *enabled) {
    if (!pick_can_stay(enabled) || seats_count(enabled) == 1)
        return pick_any(enabled);
    return pick_fraction() < stay ? pick_last() : pick_other(enabled, pick_last());
}

static const struct strategy *begin_run(const double *parameters) {
    stay = (float)parameters[STAY];
    return &strategy_biased;
}

const struct strategy strategy_biased = {
    .pick_worker = pick_worker,
    .pick_value = strategy_pick_any_value,
    .begin_run = begin_run,
    .is_unfair = true,
};
