// Makes the runs of a trial. A run follows the script, and where that has nothing to say it is
// *calm*: it preempts nobody and lets nothing odd happen. A run that *strays* leaves the script at
// a random beat, and goes on at random, with as many disruptions as the question's bound allows.
#include "runtime/engine/stall.h"
#include "runtime/trial/guide.h"
#include "runtime/trial/marks.h"
#include "runtime/trial/take.h"
#include "runtime/trial/trial.h"

enum {
    SPINNING_TURN = 16,    // steps for each worker in turn, once some are seen to spin
    LONGEST_TURN = 1 << 15 // for loops that wait without repeating their state
};

static struct conduct {
    uint32_t lookahead;
    uint32_t stray_at; // a beat, or NO_BEAT
    uint32_t period;   // of preemptions, on average
    uintptr_t site;    // if not 0, they come only after a step here
    bool allows_oddities, strays, runs_on;
    uint32_t turn;      // steps that the running worker has taken in a row
    uint32_t preempted; // the latest seat to be
    const struct beat *beat;
} run;

static struct seats removed;

// Below `limit`, and as likely to have one number of digits as another.
static uint32_t draw_scale(uint32_t limit) {
    uint32_t bits = strategy_draw_below(33 - __builtin_clz(limit));
    return strategy_draw_below(lesser(limit, 1ULL << bits));
}

// Where the script has a preemption, most likely a late one.
static uintptr_t draw_site(const struct script *script) {
    for (uint32_t i = script->beat_count - draw_scale(script->beat_count + 1); i-- > 1;)
        if (script->beats[i].flags & BEAT_PREEMPTS)
            return script->beats[i - 1].site;
    return 0;
}

static void plan_straying(const struct script *script) {
    uint32_t count = script->beat_count, kind = strategy_draw_below(3);
    run.stray_at = kind == 0   ? 0
                   : kind == 1 ? strategy_draw_below(count + 1)
                               : count - draw_scale(count + 1);
    // A step that is new may look like one that is still to come, and be better inserted.
    run.lookahead = strategy_draw_below(2) ? run.lookahead : draw_scale(run.lookahead + 1);
    run.site = strategy_draw_below(2) ? draw_site(script) : 0;
    run.period = 2 + draw_scale(run.site ? 1 + count / 8 : 16 + count);
    run.allows_oddities = trial->question.bound.oddities && strategy_draw_below(2);
}

static const struct strategy *begin_run(UNUSED const double *parameters) {
    enum method method = trial->question.method;
    run = (struct conduct){.lookahead = trial->question.lookahead, .stray_at = NO_BEAT};
    if (method == METHOD_UNCONTROLLED)
        run = (struct conduct){.period = 1, .allows_oddities = true};
    else if (method == METHOD_NEARBY || trial->answer.runs > 1)
        plan_straying(&trial->script);
    removed = (struct seats){0};
    guide_begin_run(run.lookahead);
    return &strategy_guided;
}

static void worker_added(const struct worker *worker) {
    take_add_worker(worker);
    guide_add_worker(worker);
    seats_assign(&removed, worker_seat(worker), marks_is_removed(worker));
}

static bool turn_is_over(void) {
    return run.turn >= (stall_wants_fairness() ? SPINNING_TURN : LONGEST_TURN);
}

static bool can_afford(uint64_t disruptions) {
    return trial->answer.cost.disruptions + disruptions <= trial->question.bound.disruptions;
}

static uint32_t pick_any(const struct seats *seats) {
    return seats_select(seats, strategy_draw_below(seats_count(seats)));
}

static uint32_t pick_calmly(uint32_t last, const struct seats *willing) {
    if (take_would_preempt() && !turn_is_over())
        return last;
    uint32_t seat = guide_find_holder(last, willing);
    if (seat == NO_SEAT)
        seat = seats_next(willing, (last + 1) % MAX_SEATS);
    return seat == NO_SEAT ? seats_next(willing, 0) : seat;
}

static bool wants_preemption(void) {
    const struct script *take = &trial->take;
    if (run.site && (!take->beat_count || take->beats[take->beat_count - 1].site != run.site))
        return false;
    return can_afford(1) && strategy_draw_below(run.period) == 0;
}

static uint32_t pick_astray(uint32_t last, const struct seats *enabled,
                            const struct seats *willing) {
    static struct seats others;
    bool could_go_on = take_would_preempt();
    if (could_go_on && !turn_is_over() && !wants_preemption())
        return last;
    seats_copy(&others, run.allows_oddities && can_afford(1 + could_go_on) ? enabled : willing);
    seats_remove_all(&others, &removed);
    if (run.period > 1)
        seats_remove(&others, last);
    if (!seats_count(&others) || turn_is_over())
        return pick_calmly(last, willing);
    // A failure often shows as soon as the preempted worker goes on.
    bool returns = run.period > 1 && seats_has(&others, run.preempted) && strategy_draw_below(2);
    uint32_t seat = returns ? run.preempted : pick_any(&others);
    if (could_go_on)
        run.preempted = last;
    return seat;
}

// One of the removed threads, whose single steps go together where they interrupt nobody.
static uint32_t pick_removed(const struct seats *willing) {
    uint32_t seat = take_would_preempt() ? NO_SEAT : seats_next(&removed, 0);
    return seat != NO_SEAT && seats_has(willing, seat) ? seat : NO_SEAT;
}

static uint32_t pick_seat(const struct seats *enabled, const struct seats *willing) {
    uint32_t last = worker_seat(engine.current), seat = pick_removed(willing);
    run.strays = run.strays || guide_progress() >= run.stray_at;
    run.runs_on = run.runs_on && take_would_preempt() && !turn_is_over();
    if (seat != NO_SEAT)
        return seat;
    if (run.strays)
        return pick_astray(last, enabled, willing);
    seat = run.runs_on ? last : guide_pick(enabled, willing);
    return seat == NO_SEAT ? pick_calmly(last, willing) : seat;
}

static uint32_t pick_worker(const struct seats *enabled) {
    static struct seats willing;
    seats_copy(&willing, enabled);
    FOR_EACH_SEAT (seat, &engine_sets.timed)
        if (take_is_early(seat))
            seats_remove(&willing, seat);
    uint32_t seat = pick_seat(enabled, seats_count(&willing) ? &willing : enabled);
    seats_remove(&removed, seat);
    run.turn = &workers[seat] == engine.current ? run.turn + 1 : 0;
    run.beat = run.strays ? NULL : guide_take(seat);
    run.runs_on |= run.beat && run.beat->flags & BEAT_RUNS_ON;
    return take_add_step(seat);
}

static uint32_t draw_value(enum choice_kind kind, uint32_t count) {
    if (kind == CHOICE_DATA) {
        uint32_t fresh = strategy_draw_below(count);
        return trial->question.free_values ? fresh : marks_value(SOURCE_CHOOSE, fresh) % count;
    }
    if (run.strays)
        return kind != CHOICE_SPURIOUS || (run.allows_oddities && can_afford(1))
                   ? strategy_pick_any_value(kind, count)
                   : 0;
    if (!run.beat)
        return 0;
    return kind == CHOICE_SPURIOUS ? (run.beat->flags & BEAT_SPURIOUS) != 0
                                   : run.beat->waiter % count;
}

static uint32_t pick_value(enum choice_kind kind, uint32_t count) {
    return take_add_value(kind, draw_value(kind, count));
}

const struct strategy strategy_guided = {
    .pick_worker = pick_worker,
    .pick_value = pick_value,
    .begin_run = begin_run,
    .worker_added = worker_added,
    .end_run = trial_end_run,
};
