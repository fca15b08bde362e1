// The default: the other strategies in turn, one per run.
#include "runtime/engine/engine.h"

static const struct recipe turns[] = {
    {STRATEGY_site, {0}}, {STRATEGY_random, {0}},   {STRATEGY_pct, {1}},      {STRATEGY_site, {1}},
    {STRATEGY_pos, {0}},  {STRATEGY_lockstep, {0}}, {STRATEGY_pct_task, {3}}, {STRATEGY_surw, {0}},
};

static const struct strategy *begin_run(UNUSED const double *parameters) {
    const struct recipe *turn = &turns[job->next_schedule % COUNT_OF(turns)];
    return strategy_delegate(turn->strategy, turn->parameters);
}

const struct strategy strategy_auto = {.begin_run = begin_run};
