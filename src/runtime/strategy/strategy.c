#include "runtime/strategy/strategy.h"

#include "runtime/engine/engine.h"

enum { SPURIOUS_ODDS = 8 };

uint64_t strategy_generator;

static const struct strategy *const strategies[] = {
#define STRATEGY(id, ...) &strategy_##id,
#include "channel/strategies.def"
#undef STRATEGY
};

uint32_t strategy_pick_any_value(enum choice_kind kind, uint32_t count) {
    if (kind == CHOICE_SPURIOUS)
        return strategy_draw_below(SPURIOUS_ODDS) == 0;
    return strategy_draw_below(count);
}

void *strategy_memory(enum strategy_id id) {
    return job->learned + (size_t)id * STRATEGY_MEMORY_BYTES;
}

const struct strategy *strategy_delegate(enum strategy_id id, const double *parameters) {
    const struct strategy *strategy = strategies[id];
    job->strategy = id;
    return strategy->begin_run ? strategy->begin_run(parameters) : strategy;
}

const struct strategy *strategy_begin_run(uint64_t seed) {
    strategy_generator = seed;
    return UNLIKELY(plan.replay) ? &strategy_replay
                                 : strategy_delegate(plan.strategy, plan.parameters);
}

void strategy_end_run(void) {
    if (engine.strategy->end_run)
        engine.strategy->end_run();
}
