// A random walk: every enabled worker is as likely as any other to step next.
#include "runtime/strategy/strategy.h"

static uint32_t pick_worker(const struct seats *enabled) {
    return seats_select(enabled, strategy_draw_below(seats_count(enabled)));
}

const struct strategy strategy_random = {
    .pick_worker = pick_worker,
    .pick_value = strategy_pick_any_value,
};
