#include "runtime/strategy/kit/state.h"

static uint64_t pending, shares[MAX_SEATS];
static uint64_t seen_choices;
static uint32_t seen_created;

void state_begin_run(void) {
    seen_created = 0;
}

// An actor is known by its operation alone, since what it sends shows in the inboxes.
static uint64_t share_of(uint32_t seat) {
    if (!seats_has(&engine_sets.live, seat))
        return 0;
    const struct step *step = &workers[seat].step;
    uintptr_t object = step->operation == OP_SEND ? 0 : layout_stable(step->object);
    return hash_mix(workers[seat].name + step->operation + object * HASH_SPREAD);
}

static NOINLINE void recount(void) {
    pending = 0;
    FOR_EACH_SEAT (seat, &engine_sets.live)
        pending += shares[seat] = share_of(seat);
    if (!seats_has(&engine_sets.live, worker_seat(engine.current)))
        shares[worker_seat(engine.current)] = 0;
    seen_created = engine.created;
}

// Between one choice and the next, only the worker that ran can have announced another step.
static uint64_t pending_steps(void) {
    if (UNLIKELY(engine.created != seen_created || engine.choice_count - seen_choices > 1))
        recount();
    seen_choices = engine.choice_count;
    uint32_t seat = worker_seat(engine.current);
    uint64_t share = share_of(seat);
    pending += share - shares[seat];
    shares[seat] = share;
    return pending;
}

uint64_t state_hash(enum abstraction abstraction, enum choice_kind kind) {
    const struct group_portrait *portrait = &engine.portrait;
    if (abstraction == ABSTRACTION_INBOX)
        return portrait->inboxes;
    if (abstraction == ABSTRACTION_USER)
        return portrait->observed;
    uint64_t hash = pending_steps() + 3 * portrait->inboxes + 5 * portrait->states;
    if (kind != CHOICE_WORKER)
        hash += hash_mix(engine.current->name + kind);
    return abstraction == ABSTRACTION_CUSTOM ? hash + 7 * portrait->observed : hash;
}
