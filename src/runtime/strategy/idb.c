// Iterative delay bounding, a baseline of the QL paper (see ql.c).
//
// A worker runs until it blocks or yields, except for a bounded number of switches at random
// points. The bound starts at 0, and grows whenever `patience` runs in a row find no new state.
#include "runtime/strategy/kit/points.h"
#include "runtime/strategy/kit/state.h"
#include "runtime/strategy/kit/table.h"

enum { STATE, PATIENCE };

static struct learned {
    uint64_t horizon;
    uint32_t bound, barren_runs;
    struct table table;
} * learned;

static struct points switches;
static enum abstraction abstraction;

static uint32_t pick_worker(const struct seats *enabled) {
    uint32_t state = table_state(state_hash(abstraction, CHOICE_WORKER));
    if (table_visit(&learned->table, state) == 1)
        learned->barren_runs = 0;
    bool is_due = points_pass(&switches, enabled);
    if (!pick_can_stay(enabled))
        return pick_any(enabled);
    return is_due ? pick_other(enabled, pick_last()) : pick_last();
}

static const struct strategy *begin_run(const double *parameters) {
    learned = strategy_memory(STRATEGY_idb);
    abstraction = (enum abstraction)parameters[STATE];
    if (learned->barren_runs++ >= parameters[PATIENCE]) {
        learned->bound = lesser(learned->bound + 1, MAX_POINTS);
        learned->barren_runs = 1;
    }
    points_begin_run(&switches, learned->bound, &learned->horizon);
    state_begin_run();
    return &strategy_idb;
}

static void end_run(void) {
    points_end_run(&switches);
}

const struct strategy strategy_idb = {
    .pick_worker = pick_worker,
    .pick_value = strategy_pick_any_value,
    .begin_run = begin_run,
    .end_run = end_run,
    .is_unfair = true,
};
