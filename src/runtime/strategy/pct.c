// Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, ASPLOS 2010).
//
// The enabled worker of highest priority always steps. At `depth` random points, that worker drops
// below all others. `pct-task` is Coyote's variant (Deligiannis and others, TACAS 2023), in which
// a chain of continuations has one priority.
#include "runtime/strategy/kit/points.h"

enum { DEPTH };

#define LOWEST_AT_FIRST (UINT64_C(1) << 62)

static uint64_t priorities[MAX_SEATS], lowest;
static struct points changes;
static bool by_chain;

static uint64_t priority_of(uint32_t seat) {
    return priorities[seat];
}

static void worker_added(const struct worker *worker) {
    bool continues = by_chain && worker != engine.current && worker->chain == engine.current->chain;
    priorities[worker_seat(worker)] =
        continues ? priorities[pick_last()] : LOWEST_AT_FIRST + (strategy_draw() >> 1);
}

static void demote(uint32_t seat) {
    priorities[seat] = --lowest;
    if (by_chain)
        FOR_EACH_SEAT (other, &engine_sets.live)
            if (workers[other].chain == workers[seat].chain)
                priorities[other] = lowest;
}

static uint32_t pick_worker(const struct seats *enabled) {
    uint32_t seat = pick_best(enabled, priority_of);
    for (uint32_t due = points_pass(&changes, enabled); due; due--) {
        demote(seat);
        seat = pick_best(enabled, priority_of);
    }
    if (operation_gives_way(workers[seat].step.operation))
        demote(seat);
    return seat;
}

static void begin(enum strategy_id id, const double *parameters) {
    by_chain = id == STRATEGY_pct_task;
    lowest = LOWEST_AT_FIRST;
    points_begin_run(&changes, (uint32_t)parameters[DEPTH], strategy_memory(id));
    worker_added(engine.current);
}

static const struct strategy *begin_by_worker(const double *parameters) {
    begin(STRATEGY_pct, parameters);
    return &strategy_pct;
}

static const struct strategy *begin_by_chain(const double *parameters) {
    begin(STRATEGY_pct_task, parameters);
    return &strategy_pct;
}

static void end_run(void) {
    points_end_run(&changes);
}

const struct strategy strategy_pct = {
    .pick_worker = pick_worker,
    .pick_value = strategy_pick_any_value,
    .begin_run = begin_by_worker,
    .worker_added = worker_added,
    .end_run = end_run,
    .is_unfair = true,
};

const struct strategy strategy_pct_task = {.begin_run = begin_by_chain};
