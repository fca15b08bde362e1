// One run of an exhaustive search: it follows its task's moves, and is recorded in the history.
//
// When the history is full, or only spinning workers are left, the run *coasts* to its end on
// random choices. That finds the livelock, if it is one.
#pragma once

#include "runtime/strategy/exhaustive/history.h"

enum { MAX_MOVES = 1 << 18 };

extern HIDDEN struct walk {
    struct task task;   // without its moves
    uint32_t rival;     // the seat that the latest reversal held back, until it steps; or NO_SEAT
    bool head_is_stuck; // the step at `task.novelty` was not enabled, so the run ended there
    uint32_t move_count;
    struct move moves[MAX_MOVES]; // those followed, and those of the workers that were parked
} walk;

// The seat to pick where no move decides. `candidates` is not empty.
typedef uint32_t walk_policy(const struct seats *candidates);

// The running worker if it can go on, or else the next that can.
walk_policy walk_keep_going;

// Takes a task, and returns the strategy that runs it. After the run, `branch` adds the tasks that
// pick other workers, or says that the run only repeated another. Tasks that choose other values
// are added here.
const struct strategy *walk_begin(walk_policy *policy, bool (*branch)(void));

// A task that follows this run up to the step at `position`. Moves for that step are to be added.
struct task *walk_draft(uint32_t position);

INLINE void task_add_move(struct task *task, enum move_kind kind, uint32_t position,
                          uint32_t value) {
    task->moves[task->move_count++] = (struct move){value, position, kind};
}

// After the last move: the task's last step is to have the same unannounced touches as `deed`.
void task_assume(struct task *task, const struct deed *deed);

// How large a task that branches at `position` tends to be, beside its siblings.
INLINE double walk_weight(uint32_t position) {
    double rest = history.count - position;
    return rest * rest;
}
