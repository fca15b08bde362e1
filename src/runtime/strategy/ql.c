// Q-learning, from "Learning-Based Controlled Concurrency Testing" (Mukherjee, Deligiannis, Biswas
// and Lal, OOPSLA 2020).
//
// Each action, be it a worker or a value, is drawn by softmax from its Q-value in the current
// state. After a run, and from its end backwards, each action taken is charged the number of visits
// to the state that it led to. So the search turns away from what it has seen.
#include "runtime/strategy/kit/coins.h"
#include "runtime/strategy/kit/state.h"
#include "runtime/strategy/kit/table.h"

#include <float.h>

enum { STATE, ALPHA, GAMMA, DATA };
enum { DATA_LEARNED, DATA_RANDOM };

enum {
    FAULT_PENALTY = 1000,
    MAX_VALUES = 64,     // a choice among more is left to chance
    MAX_MOVES = 1 << 17, // a run's later ones teach nothing
};

// A state on the way, and the action taken there.
struct move {
    uint32_t state, entry;
    uint32_t faults;  // injected before it
    float best_other; // the highest Q-value among the actions not taken
};

static struct table *table;
static enum abstraction abstraction;
static float rate, discount;
static bool learns_data;

static uint32_t entries[MAX_SEATS];
static struct move moves[MAX_MOVES + 1];
static uint32_t move_count;

// The actions on offer.
static uint32_t offers[MAX_SEATS];
static float values[MAX_SEATS], sums[MAX_SEATS];

// e^x for x <= 0, to five digits. The runtime may not load libm.
INLINE float exponential(float x) {
    float twos = x > -80 ? x * 1.442695F : -115;
    int32_t whole = (int32_t)(twos - 0.5F);
    float rest = (twos - (float)whole) * 0.6931472F;
    union {
        int32_t bits;
        float value;
    } scale = {(whole + 127) << 23};
    return scale.value * (1 + rest * (1 + rest * (0.5F + rest * (0.1675F + rest * 0.0418F))));
}

static uint32_t draw_by_softmax(uint32_t count, float best) {
    float sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sums[i] = sum += exponential(values[i] - best);
    float target = pick_fraction() * sum;
    uint32_t rank = 0;
    for (uint32_t i = 0; i + 1 < count; i++)
        rank += sums[i] <= target;
    return rank;
}

static struct move *arrive(enum choice_kind kind) {
    struct move *move = &moves[move_count];
    move->state = table_state(state_hash(abstraction, kind));
    move->faults = engine.portrait.faults;
    move->best_other = 0;
    return move;
}

// Returns the rank of one of the first `count` offers.
static uint32_t decide(struct move *move, uint32_t count) {
    uint32_t rank = 0;
    if (table_visit(table, move->state) == 1) {
        rank = strategy_draw_below(count);
    } else {
        float best = -FLT_MAX, second = -FLT_MAX;
        for (uint32_t i = 0; i < count; i++) {
            float value = values[i] = table_read(table, move->state, offers[i]).value;
            float lower = value < best ? value : best;
            second = second > lower ? second : lower;
            best = best > value ? best : value;
        }
        rank = count > 1 ? draw_by_softmax(count, best) : 0;
        move->best_other = values[rank] == best ? second : best;
    }
    if (count == 1)
        move->best_other = -FLT_MAX;
    move->entry = offers[rank];
    move_count += move_count < MAX_MOVES;
    return rank;
}

static uint32_t pick_worker(const struct seats *enabled) {
    struct move *move = arrive(CHOICE_WORKER);
    __builtin_prefetch(table_cell(table, move->state, ENTRY_STATE));
    uint32_t count = 0;
    FOR_EACH_SEAT (seat, enabled)
        offers[count++] = entries[seat];
    return seats_select(enabled, decide(move, count));
}

static uint32_t pick_value(enum choice_kind kind, uint32_t count) {
    if (kind != CHOICE_DATA || !learns_data || count > MAX_VALUES || !coins_may_lean())
        return strategy_pick_any_value(kind, count);
    for (uint32_t value = 0; value < count; value++)
        offers[value] = table_value_entry(value);
    return decide(arrive(kind), count);
}

static void worker_added(const struct worker *worker) {
    entries[worker_seat(worker)] = table_worker_entry(table, worker);
}

static const struct strategy *begin_run(const double *parameters) {
    table = strategy_memory(STRATEGY_ql);
    abstraction = (enum abstraction)parameters[STATE];
    rate = (float)parameters[ALPHA];
    discount = (float)parameters[GAMMA];
    learns_data = parameters[DATA] == DATA_LEARNED;
    move_count = 0;
    state_begin_run();
    worker_added(engine.current);
    return &strategy_ql;
}

static void end_run(void) {
    struct move *next = arrive(CHOICE_WORKER);
    table_visit(table, next->state);
    float future = 0;
    for (; next > moves; next--) {
        const struct move *move = next - 1;
        float cost = (float)greater(table_read(table, next->state, ENTRY_STATE).count, 1);
        if (next->faults != move->faults)
            cost *= FAULT_PENALTY;
        float *value = &table_write(table, move->state, move->entry)->value;
        *value += rate * (discount * future - cost - *value);
        future = *value > move->best_other ? *value : move->best_other;
    }
}

const struct strategy strategy_ql = {
    .pick_worker = pick_worker,
    .pick_value = pick_value,
    .begin_run = begin_run,
    .worker_added = worker_added,
    .end_run = end_run,
    .is_unfair = true,
};
