// The default. Each run is made by one of several arms, and watched for traits that are new. Arms
// that find some get more steps, and the rarest traits are returned to and explored further.
#include "runtime/strategy/auto/arms.h"
#include "runtime/strategy/auto/traits.h"
#include "runtime/strategy/kit/coins.h"
#include "runtime/strategy/kit/pick.h"

enum {
    NO_CUE = CHOICE_VALUE_LIMIT,
    LENGTH_FADING = 8,
    SHORTEST_LEASH = 64,
    RETREAT_SCALES = 8, // a revisit may stop up to 4, 8, ... 512 choices short of its trait
};

static struct learned {
    struct ledger ledger;
    uint64_t fair_length; // of the longest recent run that left everything to chance
    struct archive archive;
} * learned;

_Static_assert(sizeof *learned <= STRATEGY_MEMORY_BYTES, "it must fit");

static const struct strategy *bearer; // makes the choices, or is NULL while they follow `route`
static struct route route;
static uint64_t leash; // the choices after which the run is left to `random`
static bool coins_are_loaded;

static void hand_to(enum arm arm) {
    struct recipe recipe = arms_draw_recipe(arm);
    bearer = strategy_take_over(&recipe);
}

static uint32_t next_cue(enum choice_kind kind) {
    if (engine.choice_count >= route.length)
        return NO_CUE;
    choice next = route.choices[engine.choice_count];
    return choice_kind(next) == kind ? choice_value(next) : NO_CUE;
}

static uint32_t pick_seat(const struct seats *enabled) {
    if (!bearer) {
        uint32_t seat = next_cue(CHOICE_WORKER);
        if (seat < MAX_SEATS && seats_has(enabled, seat))
            return seat;
        hand_to(arms_draw_sequel());
    } else if (UNLIKELY(engine.choice_count >= leash)) {
        leash = NEVER;
        strategy_conclude(bearer);
        bearer = &strategy_random;
    }
    return bearer->pick_worker(enabled);
}

static uint32_t pick_worker(const struct seats *enabled) {
    uint32_t seat = pick_seat(enabled);
    if (engine.choice_count < MAX_PATH)
        traits_watch(&learned->archive, &workers[seat]);
    return seat;
}

static uint32_t pick_value(enum choice_kind kind, uint32_t count) {
    if (engine.choice_count < MAX_PATH)
        traits_watch(&learned->archive, NULL);
    if (!bearer) {
        uint32_t value = next_cue(kind);
        if (value < count && (kind != CHOICE_DATA || coins_may_lean()))
            return value;
        hand_to(arms_draw_sequel());
    }
    return coins_are_loaded ? coins_pick_value(kind, count) : bearer->pick_value(kind, count);
}

static void worker_added(const struct worker *worker) {
    if (bearer && bearer->worker_added)
        bearer->worker_added(worker);
}

// A run far longer than fair ones is mostly one in which a worker polls for another that is being
// starved. Most such runs are cut short at twice the length, but any length has some chance.
static uint64_t draw_leash(void) {
    if (!learned->fair_length)
        return NEVER;
    uint32_t doublings = 1 + __builtin_ctzll(strategy_draw() | 1 << 24) / 2;
    return greater(learned->fair_length << doublings, SHORTEST_LEASH);
}

static void set_out(void) {
    bearer = NULL;
    route = archive_pick_route(&learned->archive);
    uint32_t retreat = 4 << strategy_draw_below(RETREAT_SCALES);
    if (pick_odds(2))
        route.length -= strategy_draw_below(lesser(route.length, retreat));
    leash += leash == NEVER ? 0 : route.length;
}

static const struct strategy *begin_run(UNUSED const double *parameters) {
    learned = strategy_memory(STRATEGY_auto);
    uint32_t resting = archive_is_empty(&learned->archive) << ARM_REVISIT;
    enum arm arm = arms_pick(&learned->ledger, resting);
    archive_begin_run(&learned->archive);
    traits_begin_run();
    leash = arm == ARM_RANDOM || arm == ARM_QL ? NEVER : draw_leash();
    coins_are_loaded = arm != ARM_QL && !pick_odds(3);
    coins_load();
    if (arm == ARM_REVISIT)
        set_out();
    else
        hand_to(arm);
    return &strategy_auto;
}

static void end_run(void) {
    if (bearer)
        strategy_conclude(bearer);
    arms_settle(&learned->ledger, archive_end_run(&learned->archive));
    uint64_t *length = &learned->fair_length;
    if (learned->ledger.latest == ARM_RANDOM && !(coins_are_loaded && engine.asked_at))
        *length = greater(engine.choice_count, *length - *length / LENGTH_FADING);
}

const struct strategy strategy_auto = {
    .pick_worker = pick_worker,
    .pick_value = pick_value,
    .begin_run = begin_run,
    .worker_added = worker_added,
    .end_run = end_run,
    .is_unfair = true,
};
