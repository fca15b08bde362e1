// A strategy makes every choice of a run. To add one, define `strategy_<identifier>` in a file of
// its own, and give it a row in channel/strategies.def.
//
// Its variables outlive a run but not its process, which dies at every crash and every new fork.
// What it learns belongs in strategy_memory.
#pragma once

#include "runtime/engine/worker.h"
#include "runtime/machine/hash.h"

struct strategy {
    // The seat that steps next. `workers[seat].step` is what each would do. `enabled` is not empty.
    uint32_t (*pick_worker)(const struct seats *enabled);

    // A value below `count`.
    uint32_t (*pick_value)(enum choice_kind kind, uint32_t count);

    // The rest is optional.

    // Returns the strategy that will make this run, which is usually the same one. It learns of
    // `engine.current` here, and of every other worker through `worker_added`.
    const struct strategy *(*begin_run)(const double *parameters);
    void (*worker_added)(const struct worker *worker);
    void (*end_run)(void);

    // For one that follows a log: its next entry if that is a CHOICE_STALL, or else -1.
    int (*recall_stall)(void);

    // It can starve an enabled worker, so the engine takes over when others spin or a run is long.
    bool is_unfair;
};

#define STRATEGY(id, ...) extern HIDDEN const struct strategy strategy_##id;
#include "channel/strategies.def"
#undef STRATEGY
extern HIDDEN const struct strategy strategy_replay, strategy_guided;

// The generator for the current run, which depends only on the seed and the schedule's number.
extern HIDDEN uint64_t strategy_generator;

INLINE uint64_t strategy_draw(void) {
    return random_next(&strategy_generator);
}

INLINE uint32_t strategy_draw_below(uint32_t count) {
    return (strategy_draw() >> 32) * count >> 32;
}

// A uniform value, except that spurious events are rare enough for the budget to last.
uint32_t strategy_pick_any_value(enum choice_kind kind, uint32_t count);

// Zeroed at the start of the job, and STRATEGY_MEMORY_BYTES long.
void *strategy_memory(enum strategy_id id);

enum { STRATEGY_MEMORY_BYTES = LEARNED_BYTES / STRATEGY_COUNT / PAGE_BYTES * PAGE_BYTES };

// Begins a run of the given strategy, for one that combines others.
const struct strategy *strategy_delegate(enum strategy_id id, const double *parameters);

// The same in the middle of a run, when other workers may exist.
const struct strategy *strategy_take_over(const struct recipe *recipe);

INLINE void strategy_conclude(const struct strategy *strategy) {
    if (strategy->end_run)
        strategy->end_run();
}

// For the driver: whether the strategy that the plan names has more to try, and a run of it.
bool strategy_has_work(void);
const struct strategy *strategy_begin_run(uint64_t seed);
void strategy_end_run(void);
