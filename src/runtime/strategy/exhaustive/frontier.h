// The tasks that this job has yet to run, and their exchange with other jobs: see
// channel/expedition.h.
#pragma once

#include "runtime/engine/engine.h"

// A run follows its task's moves, and makes the strategy's usual choice wherever there is none.
enum move_kind {
    MOVE_SEAT,  // the worker in this seat steps
    MOVE_NAME,  // the worker with this name steps
    MOVE_HEAD,  // the same, as the last step of a reversal
    MOVE_VALUE, // the step's next choice of a value
    MOVE_PARK,  // the worker that took the step before only spins, and is not picked again
    MOVE_RIVAL, // a reversal begins, and holds back the worker with this name
    MOVE_PRINT, // the fingerprint of the step that it holds back
};

struct move {
    uint32_t value;
    uint16_t position; // the number of the step
    uint16_t kind;
};

// `assumed_count` touches follow the moves.
struct task {
    uint64_t bytes;
    double weight;  // an estimate of the share of the whole tree that lies below it
    uint32_t check; // of the steps before `novelty`
    uint32_t move_count;
    uint16_t novelty;     // the last step that its moves decide
    uint16_t branch;      // the first step that is not its parent's
    uint16_t floor;       // of dfs: the first step at which its siblings branch
    uint16_t preemptions; // of dfs
    uint16_t assumed_count;
    bool has_assumption; // the step at `novelty` must have the `assumed` touches and no others
    bool is_own;         // it lies in this shard's slice, and not above the cut between slices
    struct move moves[];
};

INLINE struct touch *task_assumed(const struct task *task) {
    return (struct touch *)(task->moves + task->move_count);
}

// Whether there is a task to take. The second waits for other jobs to pass some on.
bool frontier_poll(void);
bool frontier_await(void);

// Takes it. It lasts until the first frontier_draft.
const struct task *frontier_take(void);

// Room for a task of any size, to be filled in and then added, or not.
struct task *frontier_draft(void);

// `weight` need only be in proportion to that of its siblings, and 1 is that of their parent's run.
void frontier_add(struct task *draft, double weight, bool to_next_level);

// Ends the task that was taken. False if another shard counts its run.
bool frontier_finish(void);

INLINE void frontier_note_gap(enum gap gap) {
    if (!(search->expedition.gaps & 1U << gap))
        search->expedition.gaps |= 1U << gap;
}

void frontier_lock(void);
