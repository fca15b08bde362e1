// Several strategies in turn, one for each run.
#include "runtime/engine/engine.h"

enum { FIRST, COUNT }; // of `plan.parts`

static const struct strategy *begin_run(const double *parameters) {
    uint64_t turn = job->next_schedule % (uint64_t)parameters[COUNT];
    const struct recipe *part = &plan.parts[(size_t)parameters[FIRST] + turn];
    return strategy_delegate(part->strategy, part->parameters);
}

const struct strategy strategy_rotation = {.begin_run = begin_run};
