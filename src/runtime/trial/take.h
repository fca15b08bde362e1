// The record of a trial's run, from which the tool makes its next scripts. It takes no stacks, so
// it costs little more than the run.
#pragma once

#include "runtime/engine/engine.h"

static struct trial *const trial = &((struct job *)LAYOUT_JOB)->trial;

void take_begin(void);
void take_add_worker(const struct worker *worker);

INLINE struct role *take_role(const struct worker *worker) {
    return &trial->take.roles[worker->serial];
}

// Whether picking another worker now would be a preemption.
INLINE bool take_would_preempt(void) {
    return seats_has(&engine_sets.ready, worker_seat(engine.current)) &&
           !operation_gives_way(engine.current->step.operation);
}

// Whether an enabled worker is so only because its deadline may come early.
bool take_is_early(uint32_t seat);

// Whether the run is already past the limits of its question.
bool take_is_hopeless(void);

// These return the choice that they are told of, unless it makes the run hopeless and they end it.
uint32_t take_add_step(uint32_t seat);
uint32_t take_add_value(enum choice_kind kind, uint32_t value);

void take_add_pin(const struct pin *pin);
