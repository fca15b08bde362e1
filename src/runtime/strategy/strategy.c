#include "runtime/strategy/strategy.h"

#include "runtime/engine/engine.h"
#include "runtime/strategy/exhaustive/frontier.h"
#include "runtime/strategy/exhaustive/wager.h"
#include "runtime/strategy/kit/survey.h"
#include "runtime/trial/trial.h"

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

const struct strategy *strategy_take_over(const struct recipe *recipe) {
    const struct strategy *strategy = strategy_delegate(recipe->strategy, recipe->parameters);
    if (strategy->worker_added)
        FOR_EACH_SEAT (seat, &engine_sets.live)
            if (&workers[seat] != engine.current)
                strategy->worker_added(&workers[seat]);
    return strategy;
}

bool strategy_has_work(void) {
    return UNLIKELY(strategy_is_exhaustive(plan.strategy)) ? frontier_await()
                                                           : !search->expedition.is_proven;
}

const struct strategy *strategy_begin_run(uint64_t seed) {
    strategy_generator = seed;
    if (UNLIKELY(plan.trials))
        return trial_begin_run();
    if (UNLIKELY(plan.replay))
        return &strategy_replay;
    if (plan.strategy == STRATEGY_auto && !plan.counts_states && wager_wants_run())
        return strategy_delegate(STRATEGY_dpor, NULL);
    const struct strategy *strategy = strategy_delegate(plan.strategy, plan.parameters);
    return UNLIKELY(plan.counts_states) ? survey_begin_run(strategy) : strategy;
}

void strategy_end_run(void) {
    strategy_conclude(engine.strategy);
}
