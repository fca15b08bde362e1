// Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, ASPLOS 2010).
//
// The enabled worker of highest priority always steps. At `depth` random points, that worker drops
// below all others. As in Coyote, the points fall among the real choices of the longest run so far.
#include "runtime/engine/engine.h"

enum { MAX_DEPTH = 64 };

struct learned {
    uint64_t longest_run;
};

static int64_t priorities[MAX_SEATS], lowest;
static uint64_t change_points[MAX_DEPTH + 1], *next_change, decisions;

static void worker_added(const struct worker *worker) {
    priorities[worker_seat(worker)] = (int64_t)(strategy_draw() >> 1);
}

static const struct strategy *begin_run(const double *parameters) {
    const struct learned *learned = strategy_memory(STRATEGY_pct);
    size_t depth = (size_t)parameters[0];
    for (size_t count = 0; count < depth; count++) {
        uint64_t point = strategy_draw_below(learned->longest_run + 1);
        size_t i = count;
        for (; i > 0 && change_points[i - 1] > point; i--)
            change_points[i] = change_points[i - 1];
        change_points[i] = point;
    }
    change_points[depth] = NEVER;
    next_change = change_points;
    decisions = lowest = 0;
    worker_added(workers);
    return &strategy_pct;
}

static uint32_t highest(const struct seats *enabled) {
    uint32_t best = seats_next(enabled, 0);
    FOR_EACH_SEAT (seat, enabled)
        if (priorities[seat] > priorities[best])
            best = seat;
    return best;
}

static uint32_t pick_worker(const struct seats *enabled) {
    uint32_t seat = highest(enabled);
    if (seats_count(enabled) > 1 && decisions++ >= *next_change) {
        next_change++;
        priorities[seat] = --lowest;
        seat = highest(enabled);
    }
    if (operation_gives_way(workers[seat].step.operation))
        priorities[seat] = --lowest;
    return seat;
}

static void end_run(void) {
    struct learned *learned = strategy_memory(STRATEGY_pct);
    learned->longest_run = greater(learned->longest_run, decisions);
}

const struct strategy strategy_pct = {
    .pick_worker = pick_worker,
    .pick_value = strategy_pick_any_value,
    .begin_run = begin_run,
    .worker_added = worker_added,
    .end_run = end_run,
    .is_unfair = true,
};
