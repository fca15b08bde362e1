#include "runtime/engine/clock.h"

#include "runtime/engine/engine.h"
#include "runtime/engine/order.h"
#include "runtime/engine/run.h"

enum {
    STEP_NANOSECONDS = 100,     // roughly what a contended call costs on real threads
    READING_NANOSECONDS = 1000, // the resolution of gettimeofday, so that it is seen to tick
    CHILD_PATIENCE = 10,        // as a multiple of the model's
};

struct clock clock_state;

void clock_boot(void) {
    clock_state.allowance = plan.model.allowance;
}

uint64_t clock_now(void) {
    if (!clock_state.stopped && !engine.fine_steps)
        clock_state.now += (engine.choice_count - clock_state.counted) * STEP_NANOSECONDS;
    clock_state.counted = engine.choice_count;
    return clock_state.now;
}

uint64_t clock_read(uintptr_t site) {
    engine_yield(OP_CLOCK, site);
    clock_state.readings++;
    if (clock_has_deadlines())
        engine_attend_soon();
    if (!clock_state.stopped)
        clock_state.now += READING_NANOSECONDS;
    return clock_now();
}

static uint64_t from_now(uint64_t nanoseconds) {
    uint64_t now = clock_now();
    return now + lesser(nanoseconds, NEVER - 1 - now);
}

uint64_t clock_after(uint64_t nanoseconds) {
    engine_touch(CLOCK_OBJECT, ACCESS_READ);
    return from_now(nanoseconds);
}

void clock_set_alarm(struct alarm *alarm, uint64_t deadline) {
    struct alarm **link = &clock_state.alarms;
    while (*link && *link != alarm)
        link = &(*link)->next;
    if (*link)
        *link = alarm->next;
    alarm->deadline = deadline;
    if (deadline == NEVER)
        return;
    for (link = &clock_state.alarms; *link && (*link)->deadline <= deadline;)
        link = &(*link)->next;
    alarm->next = *link;
    *link = alarm;
    engine_attend_soon();
}

bool clock_has_deadlines(void) {
    return clock_state.alarms || seats_count(&engine_sets.timed);
}

void clock_stop(bool stopped) {
    clock_now();
    clock_state.stopped = stopped;
}

void clock_ring_alarms(void) {
    for (struct alarm *alarm; (alarm = clock_state.alarms) && alarm->deadline <= clock_now();) {
        clock_state.alarms = alarm->next;
        alarm->ring(alarm);
    }
}

static bool add_until(struct seats *enabled, uint64_t limit) {
    bool left_out = false;
    FOR_EACH_SEAT (seat, &engine_sets.timed) {
        if (workers[seat].deadline <= limit)
            seats_add(enabled, seat);
        left_out |= !seats_has(enabled, seat);
    }
    return left_out;
}

void clock_add_due(struct seats *enabled) {
    add_until(enabled, clock_now());
}

void clock_add_early(struct seats *enabled) {
    // A signal that is due first must not be overtaken.
    uint64_t limit = lesser(from_now(clock_state.allowance), clock_next_alarm());
    clock_state.held_back |= add_until(enabled, limit) || clock_state.alarms;
}

void clock_reach(uint64_t deadline) {
    if (deadline <= clock_now())
        return;
    clock_state.allowance -= lesser(clock_state.allowance, deadline - clock_state.now);
    clock_state.idle += deadline - clock_state.now;
    clock_state.now = deadline;
    clock_ring_alarms();
}

static uint64_t next_deadline(void) {
    uint64_t next = clock_next_alarm();
    FOR_EACH_SEAT (seat, &engine_sets.timed)
        next = lesser(next, workers[seat].deadline);
    return next;
}

uint64_t clock_quiet_until(void) {
    uint64_t deadline = next_deadline(), limit = from_now(clock_state.allowance);
    return deadline <= limit ? 0 : engine.choice_count + (deadline - limit) / STEP_NANOSECONDS;
}

uint64_t clock_patience(enum outside outside) {
    uint64_t factor = outside == OUTSIDE_CHILD ? CHILD_PATIENCE : 1;
    return lesser(plan.model.patience, NEVER / factor) * factor;
}

bool clock_pass(uint64_t nanoseconds) {
    uint64_t now = clock_now(), deadline = next_deadline();
    bool is_endless = deadline == NEVER && nanoseconds == NEVER;
    nanoseconds = lesser(nanoseconds, deadline - lesser(deadline, now));
    switch (host.listen(nanoseconds, is_endless)) {
    case OUTSIDE_ARRIVED:
        return true;
    case OUTSIDE_NONE:
        if (is_endless)
            return false;
        break;
    default:
        if (is_endless)
            run_abandon(CAVEAT_ABANDONED);
    }
    clock_state.now += nanoseconds;
    clock_state.idle += seats_count(&engine_sets.ready) ? 0 : nanoseconds;
    // A periodic alarm that wakes nobody would otherwise go on for ever, with no step to count.
    if (++clock_state.passes >= plan.model.max_steps)
        run_cut();
    return true;
}
