// Workers take strict turns at every object that they share, which chance almost never keeps up.
//
// In some runs a turn is two or three steps long, a few sites wait until nothing else can run, or
// the rule lapses now and then.
#include "runtime/strategy/kit/pick.h"

enum { OBJECT_BITS = 10, LONGEST_TURN = 3, HELD_ODDS = 4 };
enum rank { RANK_HELD, RANK_OUT_OF_TURN, RANK_IN_TURN, RANK_PRIVATE };

// Objects that collide are taken for one.
struct object {
    uint64_t last;  // the name of the worker that took the latest step on it
    uint32_t run;   // in which that was
    uint16_t left;  // steps of that worker's turn
    bool is_shared; // in any run so far
};

static struct learned {
    uint32_t run;
    struct object objects[1 << OBJECT_BITS];
} * learned;

static uint64_t urgencies[MAX_SEATS], now; // the longer a worker has waited, the higher
static uint64_t salt;
static uint32_t longest_turn, lapse_odds;
static bool holds_sites;

static struct object *object_of(const struct step *step) {
    return &learned->objects[layout_stable(step->object) * HASH_SPREAD >> (64 - OBJECT_BITS)];
}

static enum rank rank_of(uint32_t seat) {
    const struct worker *worker = &workers[seat];
    const struct step *step = &worker->step;
    if (step_is_preamble(step))
        return RANK_PRIVATE;
    if (holds_sites && hash_mix(salt + layout_stable(step->site)) % HELD_ODDS == 0)
        return RANK_HELD;
    const struct object *object = object_of(step);
    if (!step_contends(step) || object->run != learned->run)
        return RANK_IN_TURN;
    if (!object->is_shared)
        return object->last == worker->name ? RANK_PRIVATE : RANK_IN_TURN;
    return (object->last == worker->name) == (object->left > 0) ? RANK_IN_TURN : RANK_OUT_OF_TURN;
}

static uint64_t priority_of(uint32_t seat) {
    return (uint64_t)rank_of(seat) << 62 | urgencies[seat];
}

static void take_turn(const struct worker *worker) {
    struct object *object = object_of(&worker->step);
    bool is_used = object->run == learned->run;
    object->is_shared |= is_used && object->last != worker->name;
    if (is_used && object->last == worker->name && object->left)
        object->left--;
    else
        object->left = hash_mix(salt + worker->name) % longest_turn;
    object->last = worker->name;
    object->run = learned->run;
}

static uint32_t pick_worker(const struct seats *enabled) {
    bool lapses = lapse_odds && pick_odds(lapse_odds);
    uint32_t seat = lapses ? pick_any(enabled) : pick_best(enabled, priority_of);
    if (step_contends(&workers[seat].step))
        take_turn(&workers[seat]);
    if (!step_is_preamble(&workers[seat].step))
        urgencies[seat] = --now;
    return seat;
}

static void worker_added(const struct worker *worker) {
    urgencies[worker_seat(worker)] = MAX_STEPS + (strategy_draw() >> 3);
}

static const struct strategy *begin_run(UNUSED const double *parameters) {
    learned = strategy_memory(STRATEGY_lockstep);
    learned->run++;
    now = MAX_STEPS;
    salt = strategy_draw();
    longest_turn = pick_odds(2) ? 1 : LONGEST_TURN;
    holds_sites = pick_odds(2);
    lapse_odds = pick_odds(2) ? 0 : 4 << strategy_draw_below(6);
    worker_added(engine.current);
    return &strategy_lockstep;
}

const struct strategy strategy_lockstep = {
    .pick_worker = pick_worker,
    .pick_value = strategy_pick_any_value,
    .begin_run = begin_run,
    .worker_added = worker_added,
    .is_unfair = true,
};
