// Delay bounding (Emmi, Qadeer and Rakamarić, POPL 2011), with the delays placed at random.
//
// A worker runs until it blocks or yields, and then the next in a fixed circle does. Each delay
// skips the one whose turn it is.
#include "runtime/strategy/kit/points.h"

enum { DEPTH };

static struct points delays;

static uint32_t next_from(const struct seats *enabled, uint32_t seat) {
    uint32_t next = seats_next(enabled, seat);
    return next == NO_SEAT ? seats_next(enabled, 0) : next;
}

static uint32_t pick_worker(const struct seats *enabled) {
    uint32_t seat = next_from(enabled, pick_last() + !pick_can_stay(enabled));
    for (uint32_t due = points_pass(&delays, enabled); due; due--)
        seat = next_from(enabled, seat + 1);
    return seat;
}

static const struct strategy *begin_run(const double *parameters) {
    points_begin_run(&delays, (uint32_t)parameters[DEPTH], strategy_memory(STRATEGY_delay));
    return &strategy_delay;
}

static void end_run(void) {
    points_end_run(&delays);
}

const struct strategy strategy_delay = {
    .pick_worker = pick_worker,
    .pick_value = strategy_pick_any_value,
    .begin_run = begin_run,
    .end_run = end_run,
    .is_unfair = true,
};
