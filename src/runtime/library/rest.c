#include "runtime/library/rest.h"

#include "runtime/engine/story.h"
#include "runtime/posix/process/exit.h"

// Of the created workers: those that are not complete, and those of them that are not resting.
static uint32_t live, busy;

// What settling waits for, and acquires from all who have waited or ended.
#define SETTLED id_object(id_of_name(0), ID_SETTLE)

void rest_begin_run(void) {
    live = busy = 0;
}

static void become_busy(void) {
    if (UNLIKELY(busy++ == 0))
        queue_recheck(SETTLED);
}

static void cease_to_be_busy(void) {
    if (UNLIKELY(--busy == 0))
        queue_recheck(SETTLED);
}

void rest_add_worker(void) {
    live++;
    become_busy();
}

void rest_remove_worker(void) {
    live--;
    order_release(SETTLED);
    cease_to_be_busy();
}

static void begin_rest(struct member *member) {
    member->is_resting = true;
    engine.idle_count += member->is_idle;
    cease_to_be_busy();
}

static void end_rest(struct member *member) {
    member->is_resting = false;
    engine.idle_count -= member->is_idle;
    become_busy();
}

void rest_enable(struct member *member) {
    seats_add(&engine_sets.ready, member - members);
    seats_remove(&engine_sets.timed, member - members);
    if (member->is_resting)
        end_rest(member);
}

void rest_disable(struct member *member) {
    seats_remove(&engine_sets.ready, member - members);
    if (member->is_created && !member->is_resting)
        begin_rest(member);
}

enum wake rest_wait(struct member *self, bool enabled, uint64_t deadline) {
    if (self->is_created)
        order_release(SETTLED);
    if (!enabled && deadline == NEVER && self->is_created) {
        thread_note_rest();
        // As when the last thread ends, nobody is left who could do anything.
        if (UNLIKELY(self->is_idle && engine.idle_count + 1 == engine.live_count))
            exit_process(0, engine.current->step.site);
        begin_rest(self);
    }
    seats_assign(&engine_sets.ready, self - members, enabled);
    if (UNLIKELY(!enabled && deadline != NEVER))
        engine_set_deadline(deadline);
    self->is_waiting = true;
    engine_schedule();
    self->is_waiting = false;
    if (deadline != NEVER)
        engine_clear_deadline();
    if (LIKELY(!engine.current->wake))
        return WAKE_READY;
    if (self->is_resting) // a signal disturbed it
        end_rest(self);
    return engine_take_wake();
}

static bool is_settled(UNUSED void *context) {
    return busy == 0;
}

static bool has_ended(UNUSED void *context) {
    return engine.idle_count == live;
}

static void settle(const char *what, predicate *is_ready, uintptr_t site) {
    member_stepping()->what = what;
    do
        engine_announce(OP_SETTLE, 0, site);
    while (queue_await(SETTLED, is_ready, NULL, NEVER) != WAKE_READY);
    order_acquire(SETTLED);
    story_set_label(what);
}

void rest_await_end(uintptr_t site) {
    settle("exit", has_ended, site);
}

EXPORT void heddle_settle(void) {
    if (member_self()->is_created)
        run_fail(FAILURE_MISUSE, HEDDLE_MISUSE_SETTLE);
    settle("settle", is_settled, CALLER);
}
