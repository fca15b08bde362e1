// The QL paper's baseline that observes states but has no foresight (see ql.c): it takes the action
// that leads to the least visited state. It learns where an action leads by taking it, so one that
// is untried counts as leading somewhere new.
#include "runtime/strategy/kit/state.h"
#include "runtime/strategy/kit/table.h"

enum { STATE };

static struct table *table;
static enum abstraction abstraction;
static uint32_t entries[MAX_SEATS];
static uint32_t state, taken; // the latest state, or 0, and the entry of the action taken in it

static void arrive(void) {
    uint32_t next = table_state(state_hash(abstraction, CHOICE_WORKER));
    if (state)
        table_write(table, state, taken)->state = next;
    table_visit(table, next);
    state = next;
}

static uint64_t novelty_of(uint32_t seat) {
    uint32_t next = table_read(table, state, entries[seat]).state;
    uint32_t visits = next ? table_read(table, next, ENTRY_STATE).count : 0;
    return (uint64_t)~visits << 32 | (uint32_t)strategy_draw();
}

static uint32_t pick_worker(const struct seats *enabled) {
    arrive();
    uint32_t seat = pick_best(enabled, novelty_of);
    taken = entries[seat];
    return seat;
}

static void worker_added(const struct worker *worker) {
    entries[worker_seat(worker)] = table_worker_entry(table, worker);
}

static const struct strategy *begin_run(const double *parameters) {
    table = strategy_memory(STRATEGY_greedy);
    abstraction = (enum abstraction)parameters[STATE];
    state = 0;
    state_begin_run();
    worker_added(engine.current);
    return &strategy_greedy;
}

const struct strategy strategy_greedy = {
    .pick_worker = pick_worker,
    .pick_value = strategy_pick_any_value,
    .begin_run = begin_run,
    .worker_added = worker_added,
    .end_run = arrive,
    .is_unfair = true,
};
