#include "runtime/strategy/exhaustive/wager.h"

#include "runtime/memory/memory.h"
#include "runtime/strategy/exhaustive/frontier.h"

enum {
    HEAD_START = 32,           // sampled runs, which find most bugs that are found at all
    MAX_PROOF_STEPS = 1 << 27, // several seconds' worth; time itself would spoil --seed
    HOPEFUL_SHARE = 2,
    HOPELESS_SHARE = 64, // a trickle, since the estimate may yet fall
};

// Both sides of each comparison are scaled by the share explored, which may be 0.
static bool can_finish(const struct trail *trail) {
    return (double)trail->steps <= MAX_PROOF_STEPS * trail->share &&
           (double)trail->runs * HOPEFUL_SHARE <= (double)plan.schedules * trail->share;
}

bool wager_wants_run(void) {
    const struct trail *trail = &job->trail;
    if (!memory_is_watched || job->tally.schedules < HEAD_START || plan.shard_count > 1 ||
        search->expedition.gaps)
        return false;
    uint64_t share = can_finish(trail) ? HOPEFUL_SHARE : HOPELESS_SHARE;
    return trail->all_steps * share <= job->tally.steps && !memory_gap() && frontier_poll();
}
