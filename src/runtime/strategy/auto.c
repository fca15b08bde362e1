// The default: the other strategies in turn, one per run.
#include "runtime/engine/engine.h"

static const struct turn {
    enum strategy_id id;
    double parameters[MAX_PARAMETERS];
} turns[] = {
    {STRATEGY_random, {0}}, {STRATEGY_pct, {1}}, {STRATEGY_pct, {2}},
    {STRATEGY_random, {0}}, {STRATEGY_pct, {3}}, {STRATEGY_pct, {10}},
};

static const struct strategy *begin_run(UNUSED const double *parameters) {
    const struct turn *turn = &turns[job->next_schedule % COUNT_OF(turns)];
    return strategy_delegate(turn->id, turn->parameters);
}

const struct strategy strategy_auto = {.begin_run = begin_run};
