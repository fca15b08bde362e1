// One strategy for the first choices of each run, and another for the rest.
#include "runtime/engine/engine.h"

enum { FIRST, CHOICES }; // the second strategy follows the first in `plan.parts`

static const struct strategy *bearer;
static const struct recipe *successor;
static uint64_t handover;

static const struct strategy *whose_turn(void) {
    if (engine.choice_count >= handover) {
        handover = NEVER;
        strategy_conclude(bearer);
        bearer = strategy_take_over(successor);
    }
    return bearer;
}

static uint32_t pick_worker(const struct seats *enabled) {
    return whose_turn()->pick_worker(enabled);
}

static uint32_t pick_value(enum choice_kind kind, uint32_t count) {
    return whose_turn()->pick_value(kind, count);
}

static const struct strategy *begin_run(const double *parameters) {
    const struct recipe *first = &plan.parts[(size_t)parameters[FIRST]];
    bearer = strategy_delegate(first->strategy, first->parameters);
    successor = first + 1;
    handover = (uint64_t)parameters[CHOICES];
    return &strategy_relay;
}

static void worker_added(const struct worker *worker) {
    if (bearer->worker_added)
        bearer->worker_added(worker);
}

static void end_run(void) {
    strategy_conclude(bearer);
}

const struct strategy strategy_relay = {
    .pick_worker = pick_worker,
    .pick_value = pick_value,
    .begin_run = begin_run,
    .worker_added = worker_added,
    .end_run = end_run,
    .is_unfair = true,
};
