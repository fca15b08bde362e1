// The selectively uniform random walk (Zhao, Wolff, Mathur and Roychoudhury, ASPLOS 2025).
//
// A run picks one object that workers shared in the run before, and samples the orders of the steps
// on it uniformly: each turn goes to a worker with odds in proportion to the steps that it has
// left. Others that get there first are parked. All other steps go by random priority.
#include "runtime/strategy/kit/pick.h"
#include "runtime/strategy/kit/roster.h"

#include <string.h>

enum { OBJECTS };
enum { OBJECTS_ONE, OBJECTS_ALL };
enum { MAX_TOUCHES = 1 << 16, ATTEMPTS = 8, NOBODY = ROSTER_SIZE };

static struct learned {
    struct roster roster;
    uint32_t touch_count;
    struct contact {
        uintptr_t object;
        uint32_t number; // of the worker, in the roster
    } touches[MAX_TOUCHES];
} * learned;

static uint32_t numbers[MAX_SEATS];
static uint64_t priorities[MAX_SEATS];

static bool selects_all;
static uintptr_t selected;
static uint32_t steps_left[ROSTER_SIZE], total_left; // with those of workers not yet created
static uint32_t intended;

static bool is_selected(const struct step *step) {
    return step_contends(step) && (selects_all || layout_stable(step->object) == selected);
}

// Returns whether more than one worker has any.
static bool count_steps(void) {
    memset(steps_left, 0, learned->roster.count * sizeof *steps_left);
    uint32_t sharers = total_left = 0;
    for (uint32_t i = 0; i < learned->touch_count; i++) {
        if (selects_all || learned->touches[i].object == selected) {
            sharers += !steps_left[learned->touches[i].number]++;
            total_left++;
        }
    }
    return sharers > 1;
}

static void draw_intended(void) {
    intended = total_left ? 0 : NOBODY;
    if (total_left)
        for (uint32_t rank = strategy_draw_below(total_left); rank >= steps_left[intended];)
            rank -= steps_left[intended++];
}

static bool is_parked(uint32_t seat) {
    return intended != NOBODY && numbers[seat] != intended && is_selected(&workers[seat].step);
}

static uint64_t priority_of(uint32_t seat) {
    return is_parked(seat) ? 0 : priorities[seat] | 1;
}

// The intended worker cannot come, so the turn is drawn again among the parked.
static uint32_t release_one(const struct seats *enabled, uint32_t otherwise) {
    uint32_t total = 0, chosen = otherwise;
    FOR_EACH_SEAT (seat, enabled) {
        if (is_parked(seat)) {
            uint32_t weight = greater(steps_left[numbers[seat]], 1);
            if (strategy_draw_below(total += weight) < weight)
                chosen = seat;
        }
    }
    return chosen;
}

static uint32_t pick_worker(const struct seats *enabled) {
    uint32_t seat = pick_best(enabled, priority_of);
    if (is_parked(seat) || (operation_gives_way(workers[seat].step.operation) && pick_odds(2)))
        seat = release_one(enabled, seat);
    const struct step *step = &workers[seat].step;
    if (step_contends(step) && learned->touch_count < MAX_TOUCHES)
        learned->touches[learned->touch_count++] =
            (struct contact){layout_stable(step->object), numbers[seat]};
    if (is_selected(step)) {
        uint32_t *left = &steps_left[numbers[seat]];
        total_left -= *left > 0;
        *left -= *left > 0;
        draw_intended();
    }
    priorities[seat] = strategy_draw();
    return seat;
}

static void worker_added(const struct worker *worker) {
    uint32_t known = learned->roster.count, number = roster_number(&learned->roster, worker);
    if (number == known)
        steps_left[number] = 0;
    numbers[worker_seat(worker)] = number;
    priorities[worker_seat(worker)] = strategy_draw();
}

static const struct strategy *begin_run(const double *parameters) {
    learned = strategy_memory(STRATEGY_surw);
    selects_all = parameters[OBJECTS] == OBJECTS_ALL;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        selected = learned->touches[strategy_draw_below(learned->touch_count)].object;
        if (count_steps())
            break;
    }
    learned->touch_count = 0;
    draw_intended();
    worker_added(engine.current);
    return &strategy_surw;
}

const struct strategy strategy_surw = {
    .pick_worker = pick_worker,
    .pick_value = strategy_pick_any_value,
    .begin_run = begin_run,
    .worker_added = worker_added,
    .is_unfair = true,
};
