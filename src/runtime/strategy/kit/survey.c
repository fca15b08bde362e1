#include "runtime/strategy/kit/survey.h"

#include "runtime/strategy/kit/state.h"

static const struct strategy *surveyed;

static void count_state(void) {
    census_add(&job->states, hash_mix(state_hash(plan.counted_state, CHOICE_WORKER)));
}

static uint32_t pick_worker(const struct seats *enabled) {
    count_state();
    return surveyed->pick_worker(enabled);
}

static uint32_t pick_value(enum choice_kind kind, uint32_t count) {
    count_state();
    return surveyed->pick_value(kind, count);
}

static void end_run(void) {
    count_state();
    uint64_t point = (unsigned __int128)job->next_schedule * CURVE_POINTS / plan.schedules;
    job->curve[lesser(point, CURVE_POINTS - 1)] = census_count(&job->states);
    strategy_conclude(surveyed);
}

const struct strategy *survey_begin_run(const struct strategy *strategy) {
    static struct strategy survey;
    state_begin_run();
    survey = *(surveyed = strategy);
    survey.pick_worker = pick_worker;
    survey.pick_value = pick_value;
    survey.end_run = end_run;
    return &survey;
}
