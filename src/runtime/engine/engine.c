#include "runtime/engine/engine.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/run.h"
#include "runtime/engine/stall.h"
#include "runtime/engine/story.h"
#include "runtime/machine/tls.h"

#include <sys/auxv.h>

enum {
    // While main has no company there is nothing to choose, so its first steps are not logged. That
    // also lets a script that starts the program pass through a replay unchecked.
    SOLITARY_STEPS = 4096,
    FAIRNESS_BOUND = 1 << 17, // an unfair strategy is set aside after this many choices
    LISTEN_PERIOD = 1 << 14,  // choices between looks at the outside world
};

// The loader can call the program's own allocator, and so a wrapper, before engine_boot.
struct engine engine = {
    .current = workers,
    .live_count = 1,
    .created = 1,
    .seats_used = 1,
    .solitude = SOLITARY_STEPS,
    .next_listen = LISTEN_PERIOD,
};
struct engine_sets engine_sets = {.ready = {{1}}, .live = {{1}}};

void engine_boot(void) {
    layout_program = align_down(getauxval(AT_PHDR), PAGE_BYTES);
    seats_prepare();
    workers[0].id = (int32_t)plan.model.process_id;
    workers[0].fiber.thread_pointer = tls_current();
    tls_set_thread_id(tls_current(), workers[0].id);
    engine.spurious_left = plan.model.spurious;
    clock_boot();
}

void engine_plan_attention(void) {
    bool busy = engine.solitude || plan.replay || engine.watch_step || engine.wants_care ||
                seats_count(&engine_sets.interrupted) || seats_count(&engine_sets.pinned);
    engine.attention =
        busy ? 0 : lesser(lesser(stall_next_review(), engine.next_listen), plan.model.max_steps);
    if (!busy && clock_has_deadlines())
        engine.attention = lesser(engine.attention, clock_quiet_until());
    if (!busy && engine.strategy->is_unfair)
        engine.attention = stall_wants_fairness() ? 0 : lesser(engine.attention, FAIRNESS_BOUND);
}

void engine_leave_solitude(void) {
    if (engine.solitude) {
        engine.solitude = 0;
        engine_plan_attention();
    }
}

// Finds who can be picked, waiting or moving the clock until someone can.
static void find_enabled(struct seats *enabled) {
    for (;;) {
        clock_ring_alarms();
        seats_copy(enabled, &engine_sets.ready);
        seats_add_all(enabled, &engine_sets.interrupted);
        clock_add_due(enabled);
        if (seats_count(enabled))
            break;
        if (!clock_pass(NEVER))
            run_fail(FAILURE_DEADLOCK, "deadlock: no thread can go on");
    }
    clock_add_early(enabled);
}

static void keep_pinned(struct seats *enabled) {
    uint32_t seat = worker_seat(engine.current);
    if (seats_has(&engine_sets.pinned, seat) && seats_has(&engine_sets.ready, seat) &&
        !operation_gives_way(engine.current->step.operation) && !stall_wants_fairness()) {
        seats_clear(enabled);
        seats_add(enabled, seat);
    }
}

static uint32_t pick_seat(struct seats *enabled) {
    const struct strategy *strategy = engine.strategy;
    if (strategy->is_unfair && (engine.choice_count >= FAIRNESS_BOUND || stall_wants_fairness()))
        strategy = &strategy_random;
    return strategy->pick_worker(enabled);
}

static struct worker *wake_up(uint32_t seat) {
    struct worker *worker = &workers[seat];
    if (!seats_has(&engine_sets.ready, seat) && !seats_has(&engine_sets.interrupted, seat))
        clock_reach(worker->deadline); // an alarm may ring, and wake it in another way
    if (seats_has(&engine_sets.interrupted, seat))
        worker->wake = WAKE_INTERRUPT;
    else if (!seats_has(&engine_sets.ready, seat))
        worker->wake = WAKE_TIMEOUT;
    seats_remove(&engine_sets.interrupted, seat);
    seats_remove(&engine_sets.timed, seat);
    seats_add(&engine_sets.ready, seat);
    return worker;
}

// Runs on a stack of its own, so that a worker's stack shows nothing but that worker's state.
static void *pick_with_care(void) {
    static struct seats enabled;
    if (engine.solitude) {
        find_enabled(&enabled);
        return wake_up(0);
    }
    if (engine.choice_count >= engine.next_listen) {
        engine.next_listen = engine.choice_count + LISTEN_PERIOD;
        host.listen(0, false);
    }
    stall_review();
    find_enabled(&enabled);
    if (engine.choice_count >= plan.model.max_steps)
        run_cut();
    keep_pinned(&enabled);
    uint32_t seat = pick_seat(&enabled);
    bool could_go_on = seats_has(&engine_sets.ready, worker_seat(engine.current));
    struct worker *worker = wake_up(seat);
    if (plan.replay)
        story_add_step(worker, could_go_on);
    engine_log(choice_make(CHOICE_WORKER, seat));
    if (engine.watch_step)
        engine.watch_step(seat);
    engine_plan_attention();
    return worker;
}

struct worker *engine_pick_slowly(void) {
    static _Alignas(16) char stack[256 << 10];
    struct worker *self = engine.current;
    if (engine.muted)
        return self;
    if (engine.solitude == 1)
        engine_commence();
    if (engine.solitude)
        engine.solitude--;
    if (plan.replay && !engine.solitude)
        story_note_stack(self);
    self->frame = (uintptr_t)__builtin_dwarf_cfa();
    if (plan.debugger) // gdb loses its place in a backtrace that spans two stacks
        return pick_with_care();
    return context_call(&self->fiber.context, (uintptr_t)stack + sizeof stack, pick_with_care);
}

enum wake engine_take_wake(void) {
    struct worker *self = engine.current;
    enum wake wake = self->wake;
    self->wake = WAKE_READY;
    if (wake == WAKE_INTERRUPT) {
        struct step step = self->step;
        host.attend();
        self->step = step;
    }
    return wake;
}

void engine_yield(enum operation operation, uintptr_t site) {
    stall_suspect(operation);
    engine_step(operation, 0, site);
}

uint32_t engine_choose(enum choice_kind kind, uint32_t count) {
    if (kind == CHOICE_DATA)
        stall_note_progress();
    if (UNLIKELY(engine.solitude)) {
        engine_commence();
        engine_leave_solitude();
    }
    if (UNLIKELY(engine.choice_count >= plan.model.max_steps))
        run_cut();
    uint32_t value = engine.strategy->pick_value(kind, count);
    if (UNLIKELY(plan.replay))
        story_add_choice(choice_make(kind, value));
    engine_log(choice_make(kind, value));
    return value;
}

void engine_interrupt(struct worker *worker) {
    seats_add(&engine_sets.interrupted, worker_seat(worker));
    engine_attend_soon();
}
