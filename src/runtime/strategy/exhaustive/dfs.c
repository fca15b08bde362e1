// Depth-first search with iterative preemption bounding (Musuvathi and Qadeer, PLDI 2007), as in
// Concuerror. A blocked worker is never enabled, which is its blocking avoidance.
//
// A run's children each pick another worker at one later step. Those that preempt wait for the next
// level. Only the last child of each kind is stored, and each stores the sibling before it.
#include "runtime/memory/memory.h"
#include "runtime/strategy/exhaustive/lessons.h"
#include "runtime/strategy/exhaustive/walk.h"

enum { PLAIN_ACCESSES }; // a lesson on the model: some steps hide loads and stores

static bool sees_all;

// After a step that nobody else can observe, a switch is no different from one just before it.
static uint64_t alternatives(uint32_t position, bool preempting) {
    const struct deed *deed = &history.deeds[position], *last = deed - 1;
    bool preempts = deed->flags & DEED_MAY_STAY;
    bool was_unseen = sees_all && deed_is_local(last) && !(deed->enabled & ~last->enabled);
    if (preempts != preempting || (preempts && was_unseen))
        return 0;
    uint64_t usual = deed->enabled & ~0ULL << last->seat % 64;
    usual = usual ? usual : deed->enabled;
    return deed->enabled & ~(usual & -usual);
}

// Adds the last alternative that comes before `seat` at `position`, and no earlier than `floor`.
static void add_last(uint32_t floor, uint32_t position, uint32_t seat, bool preempting,
                     bool is_sibling) {
    uint32_t found = 0, found_seat = 0;
    double weight = 0;
    for (uint64_t mask = seat < 64 ? (1ULL << seat) - 1 : ~0ULL; position >= floor;
         position--, mask = ~0ULL) {
        uint64_t seats = alternatives(position, preempting) & mask;
        if (seats && !found) {
            found = position;
            found_seat = 63 - __builtin_clzll(seats);
        }
        weight += __builtin_popcountll(seats) * walk_weight(position);
    }
    bool deepens = preempting && !is_sibling;
    if (found && deepens && walk.task.preemptions >= plan.preemption_bound) {
        frontier_note_gap(GAP_BOUND);
    } else if (found) {
        struct task *task = walk_draft(found);
        task->floor = floor;
        task->preemptions += deepens;
        task_add_move(task, MOVE_SEAT, found, found_seat);
        frontier_add(task, weight, deepens);
    }
}

static bool branch(void) {
    if (sees_all && memory_gap())
        lessons_learn(lesson_key(SUBJECT_MODEL, PLAIN_ACCESSES), (struct touch){0});
    if (history.workers > 64)
        frontier_note_gap(GAP_CROWD);
    uint32_t novelty = walk.task.novelty;
    const struct deed *deed = &history.deeds[novelty];
    if (walk.task.floor)
        add_last(walk.task.floor, novelty, deed->seat, deed->flags & DEED_MAY_STAY, true);
    for (int preempting = 0; preempting < 2; preempting++)
        add_last(novelty + 1, history.count - 1, NO_SEAT, preempting, false);
    return true;
}

static const struct strategy *begin_run(UNUSED const double *parameters) {
    sees_all = !lessons_next(lesson_key(SUBJECT_MODEL, PLAIN_ACCESSES), NULL);
    return walk_begin(walk_keep_going, branch);
}

const struct strategy strategy_dfs = {.begin_run = begin_run};
