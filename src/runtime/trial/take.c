#include "runtime/trial/take.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/run.h"
#include "runtime/trial/marks.h"

enum { SWITCH_SURCHARGE = 4 }; // a reader would rather have this many more steps than a switch

_Static_assert(OPERATION_COUNT <= UINT8_MAX && MAX_SEATS <= UINT16_MAX, "a beat has no room");
_Static_assert((int)MAX_ROLES >= (int)MAX_WORKERS, "a worker may have no role");

static bool has_woken; // the latest step has chosen a waiter

void take_add_worker(const struct worker *worker) {
    marks_add_worker(worker);
    *take_role(worker) = (struct role){.name = worker->name, .serial = worker->serial};
    trial->take.role_count = worker->serial + 1;
}

void take_begin(void) {
    trial->take.beat_count = trial->fresh_count = 0;
    trial->answer.cost = (struct cost){0};
    take_add_worker(workers);
}

bool take_is_early(uint32_t seat) {
    return !seats_has(&engine_sets.ready, seat) && !seats_has(&engine_sets.interrupted, seat) &&
           workers[seat].deadline > clock_now();
}

static void add_oddity(void) {
    trial->answer.cost.disruptions++;
    trial->answer.cost.oddities++;
}

bool take_is_hopeless(void) {
    const struct question *question = &trial->question;
    return trial->take.beat_count > question->max_steps ||
           !cost_is_less(&trial->answer.cost, &question->bound);
}

uint32_t take_add_step(uint32_t seat) {
    const struct worker *worker = &workers[seat];
    bool switches = worker != engine.current;
    bool preempts = switches && take_would_preempt(), is_early = take_is_early(seat);
    if (trial->take.beat_count == MAX_BEATS)
        run_cut();
    trial->take.beats[trial->take.beat_count++] = (struct beat){
        .site = worker->step.operation == OP_SPIN ? 0 : worker->step.site,
        .role = worker->serial,
        .position = marks_position(seat),
        .operation = worker->step.operation,
        .flags = (preempts ? BEAT_PREEMPTS : 0) | (is_early ? BEAT_EARLY : 0),
    };
    has_woken = false;
    trial->answer.effort += worker->step.operation == OP_SPIN ? SPIN_EFFORT : 0;
    trial->answer.cost.length += 1 + SWITCH_SURCHARGE * switches;
    trial->answer.cost.disruptions += preempts;
    if (is_early)
        add_oddity();
    // A run that is cut short could leave files half written.
    if (take_is_hopeless() && !search->has_effects)
        run_cut();
    return seat;
}

uint32_t take_add_value(enum choice_kind kind, uint32_t value) {
    bool is_spurious = kind == CHOICE_SPURIOUS && value;
    if (is_spurious)
        add_oddity();
    if (!trial->take.beat_count)
        return value;
    struct beat *beat = &trial->take.beats[trial->take.beat_count - 1];
    beat->flags |= is_spurious ? BEAT_SPURIOUS : 0;
    if (kind == CHOICE_WAITER && !has_woken) {
        beat->waiter = value;
        has_woken = true;
    }
    return value;
}

void take_add_pin(const struct pin *pin) {
    if (trial->fresh_count < MAX_PINS)
        trial->fresh[trial->fresh_count++] = *pin;
}
