// Partial-order sampling (Yuan, Yang and Gu, CAV 2018).
//
// Every pending step has a random priority, and the highest runs. The steps that conflict with it
// are then drawn again, so a step is held back only by those that it could race with.
#include "runtime/strategy/kit/pick.h"

enum { STARTS };

static uint64_t priorities[MAX_SEATS];
static bool preambles_first;

static bool goes_first(const struct step *step) {
    return preambles_first && step_is_preamble(step);
}

static uint64_t priority_of(uint32_t seat) {
    return priorities[seat] >> 1 | (uint64_t)goes_first(&workers[seat].step) << 63;
}

static uint32_t pick_worker(const struct seats *enabled) {
    uint32_t best = pick_best(enabled, priority_of);
    const struct step *step = &workers[best].step;
    if (operation_access(step->operation) != ACCESS_NONE && !goes_first(step))
        FOR_EACH_SEAT (seat, enabled)
            if (step_conflicts(step, &workers[seat].step))
                priorities[seat] = strategy_draw();
    priorities[best] = strategy_draw();
    return best;
}

static void worker_added(const struct worker *worker) {
    priorities[worker_seat(worker)] = strategy_draw();
}

static const struct strategy *begin_run(const double *parameters) {
    preambles_first = pick_preambles_first((enum starts)parameters[STARTS]);
    worker_added(engine.current);
    return &strategy_pos;
}

const struct strategy strategy_pos = {
    .pick_worker = pick_worker,
    .pick_value = strategy_pick_any_value,
    .begin_run = begin_run,
    .worker_added = worker_added,
    .is_unfair = true,
};
