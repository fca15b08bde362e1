#include "runtime/strategy/kit/coins.h"

#include "runtime/strategy/kit/pick.h"

// A site's favourite value loses to a fair draw once in 2, 4, ... or 2^MAX_LOAD times.
enum { MAX_LOAD = 6 };

static uint64_t salt, site_mask;

void coins_load(void) {
    salt = strategy_draw();
    site_mask = pick_odds(3) ? 0 : UINT64_MAX; // sometimes all sites lean alike
}

uint32_t coins_pick_value(enum choice_kind kind, uint32_t count) {
    if (kind != CHOICE_DATA || !coins_may_lean())
        return strategy_pick_any_value(kind, count);
    uint64_t traits = hash_pair(salt, layout_stable(engine.asked_at) & site_mask);
    uint32_t load = (uint16_t)traits % (MAX_LOAD + 1);
    if (pick_odds(1 << load))
        return strategy_draw_below(count);
    // Of many values, the least and the greatest are likelier to matter.
    uint32_t favourite = (traits >> 32) * count >> 32;
    return traits >> 16 & 1 ? favourite : traits >> 17 & 1 ? count - 1 : 0;
}
