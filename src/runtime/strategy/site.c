// Priorities on code, not on workers, so that a hundred threads that run the same code count as
// one.
//
// Each site has a random priority, and the enabled step with the highest runs. Then every other
// site with a conflicting step pending is drawn again, so that loops interleave.
#include "runtime/strategy/kit/pick.h"

enum { KEY };
enum key { KEY_SITE, KEY_OBJECT, KEY_WORKER, KEY_VISIT };
enum { PLACE_BITS = 12 };

// A site, told apart further as `key` says. Those that collide share a priority for one run.
struct place {
    uint32_t run; // in which the priority was drawn
    uint32_t priority;
};

// The second of a pair is for a step that would time out.
static struct place places[1 << PLACE_BITS][2];
static struct place first_place[2] = {{.priority = UINT32_MAX}, {.priority = 0}};

static struct {
    struct place *place;
    uint32_t tie_break, steps;
} pending[MAX_SEATS];

static uint32_t run;
static uint64_t salt;
static enum key key;
static bool preambles_first, winner_redraws;

static void redraw(struct place *place) {
    *place = (struct place){run, strategy_draw_below(UINT32_MAX)};
}

static uint64_t detail_of(const struct worker *worker) {
    switch (key) {
    case KEY_SITE:
        break;
    case KEY_OBJECT: // one wrapper may be the site of every lock
        return step_is_preamble(&worker->step) ? 0 : layout_stable(worker->step.object);
    case KEY_WORKER:
        return worker->name;
    case KEY_VISIT:
        return pending[worker_seat(worker)].steps;
    }
    return 0;
}

static void place_step(const struct worker *worker) {
    uint32_t seat = worker_seat(worker);
    const struct step *step = &worker->step;
    pending[seat].tie_break = strategy_draw();
    if (preambles_first && step_is_preamble(step) && !seats_has(&engine_sets.timed, seat)) {
        pending[seat].place = first_place;
        return;
    }
    uint64_t hash = hash_mix(salt + (layout_stable(step->site) << 8) + step->operation +
                             detail_of(worker) * HASH_SPREAD);
    struct place *place = pending[seat].place = places[hash >> (64 - PLACE_BITS)];
    pending[seat].steps++;
    if (place->run != run) {
        redraw(place);
        redraw(place + 1);
    }
}

INLINE struct place *place_of(uint32_t seat) {
    return pending[seat].place + !seats_has(&engine_sets.ready, seat);
}

static uint64_t priority_of(uint32_t seat) {
    return (uint64_t)place_of(seat)->priority << 32 | pending[seat].tie_break;
}

static uint32_t pick_worker(const struct seats *enabled) {
    place_step(engine.current);
    uint32_t best = pick_best(enabled, priority_of);
    if (pending[best].place == first_place)
        return best;
    const struct step *step = &workers[best].step;
    struct place *place = place_of(best);
    bool contested = false;
    if (operation_access(step->operation) != ACCESS_NONE)
        FOR_EACH_SEAT (seat, enabled) {
            if (pending[seat].place == first_place || !step_conflicts(step, &workers[seat].step))
                continue;
            if (place_of(seat) != place) {
                redraw(place_of(seat));
                contested = true;
            }
        }
    if (operation_gives_way(step->operation) || (contested && winner_redraws))
        redraw(place);
    return best;
}

static void worker_added(const struct worker *worker) {
    pending[worker_seat(worker)].steps = 0;
    place_step(worker);
}

static const struct strategy *begin_run(const double *parameters) {
    run++;
    salt = strategy_draw();
    winner_redraws = pick_odds(2);
    key = (enum key)parameters[KEY];
    preambles_first = pick_preambles_first(STARTS_MIXED);
    worker_added(engine.current);
    return &strategy_site;
}

const struct strategy strategy_site = {
    .pick_worker = pick_worker,
    .pick_value = strategy_pick_any_value,
    .begin_run = begin_run,
    .worker_added = worker_added,
    .is_unfair = true,
};
