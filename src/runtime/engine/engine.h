// The step loop. A front end announces what the running worker will do next, the engine lets the
// strategy pick any enabled worker, and the call returns when this one is picked.
#pragma once

#include "runtime/engine/worker.h"
#include "runtime/machine/link.h"
#include "runtime/strategy/strategy.h"

// The state of a run. It is copied back from the snapshot, so it stays small.
struct engine {
    struct worker *current;
    const struct strategy *strategy;
    uint64_t choice_count;
    uint64_t attention; // from this many choices on, picking takes the slow path
    uint64_t next_listen;
    uint32_t live_count, created, seats_used;
    uint32_t idle_count;    // live workers that wait, and need never do anything again
    uint32_t solitude;      // steps that main may yet take unlogged, having no company
    uint32_t spurious_left; // of the model's budget
    bool unlock_steps;      // see `search.unlock_steps`
    bool fine_steps;        // see `model.fine_steps`
    bool wants_care;        // every pick is to take the slow path, where registers are on the stack
    bool commenced;         // the snapshot has been taken
    bool muted;             // the runtime is using libc, whose calls are then no steps
    uintptr_t asked_at;     // the site of the latest CHOICE_DATA
    uint64_t atomic_value;  // what the latest atomic operation left in its object
    struct group_portrait portrait;

    // If set, is told of each worker that is picked, before its step.
    void (*watch_step)(uint32_t seat);
};

struct engine_sets {
    struct seats ready; // can take their next step
    struct seats live;  // not finished
    struct seats timed; // wait with a deadline
    struct seats interrupted;
    struct seats pinned; // see engine_pin
    struct seats vacant;
};

extern HIDDEN struct engine engine;
extern HIDDEN struct engine_sets engine_sets;

// What came of waiting for the world outside the process.
enum outside {
    OUTSIDE_NONE,     // nothing there can affect the program
    OUTSIDE_UNLIKELY, // something could, such as a client of a listening socket, but none is known
    OUTSIDE_SILENT,   // something is there, and has done nothing
    OUTSIDE_CHILD,    // and it is the program's own child, which is worth waiting longer for
    OUTSIDE_ARRIVED,
};

// What the engine needs of the front end that stands in for the operating system.
struct host {
    // Runs on an interrupted worker, before its step.
    void (*attend)(void);
    // Enables the workers that the outside world has unblocked, waiting for one up to
    // `nanoseconds`, and no longer than its patience, if something is known to be there, or if
    // `insist` is set.
    enum outside (*listen)(uint64_t nanoseconds, bool insist);
    // The id of the worker that keeps a waiting one from its step, or 0.
    int32_t (*holder)(const struct worker *worker);
    // Bracket the snapshot, every fork of it, and every run.
    void (*before_snapshot)(void);
    void (*after_fork)(void);
    void (*after_run)(enum ending ending);
};

extern HIDDEN const struct host host;

// The site of a wrapper's caller.
#define CALLER ((uintptr_t)__builtin_return_address(0))

struct worker *engine_pick_slowly(void);

INLINE void engine_log(choice entry) {
    job->choices[engine.choice_count++] = entry;
}

INLINE struct worker *engine_pick(void) {
    if (UNLIKELY(engine.choice_count >= engine.attention || !engine_sets.ready.words[0]))
        return engine_pick_slowly();
    uint32_t seat = engine.strategy->pick_worker(&engine_sets.ready);
    engine_log(choice_make(CHOICE_WORKER, seat));
    return &workers[seat];
}

// Returns when the running worker is picked again.
INLINE void engine_schedule(void) {
    struct worker *self = engine.current, *next = engine_pick();
    if (next != self) {
        engine.current = next;
        fiber_switch(&self->fiber, &next->fiber);
    }
}

// Deals with a `wake` that is not WAKE_READY, and returns it.
enum wake engine_take_wake(void);

INLINE void engine_announce(enum operation operation, uintptr_t object, uintptr_t site) {
    engine.current->step = (struct step){site, object, 0, 1, operation};
}

// Returns when the announced step, which cannot block, is to be taken.
INLINE void engine_proceed(void) {
    do
        engine_schedule();
    while (UNLIKELY(engine.current->wake) && engine_take_wake());
}

INLINE void engine_step(enum operation operation, uintptr_t object, uintptr_t site) {
    engine_announce(operation, object, site);
    engine_proceed();
}

// Follows a call that may have enabled others. The caller's next instructions are invisible, so
// they must be able to come either before or after what those others do.
INLINE void engine_resume(uintptr_t object, uintptr_t site) {
    engine_step(OP_RESUME, object, site);
}

// Whether to take a step that matters only if another worker exists.
INLINE bool engine_has_company(void) {
    return engine.live_count > 1 || (UNLIKELY(engine.fine_steps) && engine.created > 1);
}

// A step by which the worker says that it may be waiting for others.
void engine_yield(enum operation operation, uintptr_t site);

// A logged value below `count`, which is at most CHOICE_VALUE_LIMIT.
uint32_t engine_choose(enum choice_kind kind, uint32_t count);

// Whether a spurious event happens now.
INLINE bool engine_choose_spurious(void) {
    if (!engine.spurious_left || !engine_choose(CHOICE_SPURIOUS, 2))
        return false;
    engine.spurious_left--;
    return true;
}

// Has the host attend to a worker before its next step, even if it is blocked.
void engine_interrupt(struct worker *worker);

// Sends the next pick down the slow path, which works out when the one after must go there.
INLINE void engine_attend_soon(void) {
    engine.attention = 0;
}

// Lets the running worker's next step be taken at a deadline, even if it is not ready by then.
INLINE void engine_set_deadline(uint64_t deadline) {
    engine.current->deadline = deadline;
    seats_add(&engine_sets.timed, worker_seat(engine.current));
    engine_attend_soon();
}

// To follow such a step.
INLINE void engine_clear_deadline(void) {
    seats_remove(&engine_sets.timed, worker_seat(engine.current));
}

// Works out when a pick must next take the slow path.
void engine_plan_attention(void);

// While the running worker is pinned, it is the only one enabled after each of its steps, unless it
// blocks or gives way.
INLINE void engine_pin(bool pinned) {
    seats_assign(&engine_sets.pinned, worker_seat(engine.current), pinned);
    if (pinned)
        engine_attend_soon();
    else
        engine_plan_attention();
}

// From now on every step is logged.
void engine_leave_solitude(void);

void engine_take_snapshot(void);

// Ends the prelude, in which main has run alone and with no lasting effect. The first call takes
// the snapshot, and then returns once in every run.
INLINE void engine_commence(void) {
    if (UNLIKELY(!engine.commenced))
        engine_take_snapshot();
}

// Makes the calling thread the main worker.
void engine_boot(void);
