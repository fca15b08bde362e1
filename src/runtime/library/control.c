// What a program tells the scheduler, apart from its steps.
#include "runtime/engine/story.h"
#include "runtime/library/member.h"

INLINE uint32_t choose(uint32_t count, uintptr_t site) {
    if (UNLIKELY(count - 1 >= CHOICE_VALUE_LIMIT))
        run_fail(FAILURE_MISUSE, "cannot choose among %u values: there must be from 1 to %d", count,
                 CHOICE_VALUE_LIMIT);
    engine.asked_at = site;
    return engine_choose(CHOICE_DATA, count);
}

EXPORT uint32_t heddle_choose(uint32_t count) {
    return choose(count, CALLER);
}

EXPORT uint32_t heddle_choose_fault(uint32_t count) {
    uint32_t value = choose(count, CALLER);
    engine.portrait.faults += value != 0;
    return value;
}

EXPORT void heddle_observe(uint64_t value) {
    struct worker *self = engine.current;
    uint64_t *share = member_exists(self) ? members[worker_seat(self)].share : NULL;
    if (share)
        portrait_set(&engine.portrait.observed, share, value, layout_stable((uintptr_t)share));
    else
        portrait_set(&engine.portrait.observed, &self->portrait.observed, value, self->name);
}

EXPORT uint64_t *heddle_worker_observe_for(uint64_t *share) {
    struct member *self = member_self();
    uint64_t *outer = self->share;
    self->share = share;
    return outer;
}

EXPORT void heddle_worker_show_state(const char *state) {
    member_self()->state = state;
    portrait_set_state(engine.current, layout_stable((uintptr_t)state));
    story_add_state(NULL, state);
}

EXPORT void heddle_yield(void) {
    engine_yield(OP_YIELD, CALLER);
}

EXPORT void heddle_worker_fail(enum heddle_failure kind, const char *file, int line,
                               const char *message) {
    static const enum failure_kind kinds[] = {[HEDDLE_FAILURE_ASSERTION] = FAILURE_ASSERTION,
                                              [HEDDLE_FAILURE_CRASH] = FAILURE_CRASH,
                                              [HEDDLE_FAILURE_MISUSE] = FAILURE_MISUSE};
    run_fail_at(kinds[kind], &(struct failure_place){.file = file, .line = line}, "%s", message);
}
