// Optimal dynamic partial-order reduction: one run for each class of equivalent schedules, in
// polynomial space. It follows Abdulla, Atig, Das, Jonsson and Sagonas, "Parsimonious Optimal
// Dynamic Partial Order Reduction" (CAV 2024), extended to steps that block or choose values.
//
// Two steps *race* if they conflict and nothing else orders them. To *reverse* the race, a task
// keeps the run up to the first, the *rival*, then takes just the steps that the second needs, and
// then that step, the *head*. Three rules let each class be reached by one path alone:
//
// 1. A step that a move decided is never a rival.
// 2. Every head after the rival must happen before the new head. Of all the runs that contain a
// race,
//    that singles out the one with no needless deviation.
// 3. If several steps could each be the first to overtake a rival, the lowest name goes first.
//
// A step that chose a value other than 0 counts as a head. A head that would be blocked is reversed
// further, without a run if that can be foreseen: so a lock overtakes an unlock, and then its lock.
#include "runtime/strategy/exhaustive/causality.h"
#include "runtime/strategy/exhaustive/walk.h"

enum { MAX_BLOCKED = 1 << 12 };

// Rule 3, for a reversal in this run.
struct precedence {
    uint32_t begin; // of the reversal
    uint32_t rival; // where the step that it held back was taken in the end
    uint32_t name;  // of its head
};

static struct {
    uint32_t head_count, precedence_count, blocked_count, reversal_length;
    uint16_t heads[HORIZON];
    struct precedence precedences[HORIZON];
    uint16_t reversal[HORIZON]; // the steps that the head needs
    uint32_t blocked_limits[MAX_BLOCKED];
} analysis;

static lanes *blocked_clocks; // with `blocked_limits`, the views in which the head is blocked

static uint32_t fingerprint(const struct deed *deed) {
    uint64_t hash = deed->flags & (DEED_SWEEPS | DEED_EXITS);
    for (uint32_t i = deed->first_mark; i < deed->end_mark; i++) {
        const struct touch *touch = &history.marks[i].touch;
        hash = hash_pair(hash + touch->access, touch->object);
    }
    return (uint32_t)hash;
}

// A rival whose footprint has changed since it was held back is another step, and free of the rule.
static void add_precedence(const struct move *rival, const struct move *end) {
    const struct move *head = rival;
    while (head < end && head->kind != MOVE_HEAD)
        head++;
    uint32_t position = rival->position;
    while (position < history.end && history.deeds[position].name != rival->value)
        position++;
    if (head < end && position < history.end &&
        fingerprint(&history.deeds[position]) == rival[1].value)
        analysis.precedences[analysis.precedence_count++] =
            (struct precedence){rival->position, position, head->value};
}

static void survey_moves(void) {
    analysis.head_count = analysis.precedence_count = 0;
    const struct move *end = walk.moves + walk.move_count;
    for (const struct move *move = walk.moves; move < end; move++) {
        if (move->kind == MOVE_PRINT)
            add_precedence(move - 1, end);
        else if ((move->kind == MOVE_HEAD && move->position < history.count) ||
                 (move->kind == MOVE_VALUE && move->value &&
                  !(analysis.head_count &&
                    analysis.heads[analysis.head_count - 1] == move->position)))
            analysis.heads[analysis.head_count++] = move->position;
    }
}

// Rule 2.
static bool is_fresh(const struct deed *head, uint32_t rival, const lanes *needed) {
    for (uint32_t i = analysis.head_count; i > 0 && analysis.heads[i - 1] > rival; i--)
        if (!clock_includes(needed, analysis.heads[i - 1]) &&
            head != &history.deeds[analysis.heads[i - 1]])
            return false;
    return true;
}

static bool overtakes_first(const struct precedence *precedence, const lanes *clock, uint32_t own) {
    const struct deed *rival = &history.deeds[precedence->rival];
    for (uint32_t position = precedence->begin; position < lesser(own, history.count); position++)
        if (clock_includes(clock, position) && history_conflict(&history.deeds[position], rival))
            return false;
    return true;
}

// Rule 3, for a step of a reversal that begins at `view.limit`. A head's clock is worked out anew.
static bool is_out_of_turn(const struct deed *deed, struct view view, bool is_head) {
    static lanes head_clock[CLOCK_VECTORS];
    uint32_t own = deed - history.deeds;
    const lanes *clock = is_head ? NULL : clock_of(own);
    for (uint32_t i = analysis.precedence_count; i-- > 0;) {
        const struct precedence *precedence = &analysis.precedences[i];
        if (precedence->rival < view.limit || precedence->begin >= view.limit ||
            deed->name >= precedence->name || precedence->rival == own ||
            !history_conflict(deed, &history.deeds[precedence->rival]))
            continue;
        if (!clock) {
            const uint16_t *conflicts;
            causality_prerequisites(deed, head_clock);
            for (uint32_t count = causality_conflicts(deed, view, &conflicts); count > 0; count--)
                clock_join(head_clock, clock_of(*conflicts++));
            clock = head_clock;
        }
        if (overtakes_first(precedence, clock, own))
            return true;
    }
    return false;
}

// A head that only read may write when it comes earlier, so it is judged after its run.
static bool breaks_precedence(const struct deed *head, struct view view) {
    if (LIKELY(!analysis.precedence_count))
        return false;
    for (uint32_t i = 0; i < analysis.reversal_length; i++)
        if (is_out_of_turn(&history.deeds[analysis.reversal[i]], view, false))
            return true;
    return !(head->flags & DEED_ONLY_READ) && is_out_of_turn(head, view, true);
}

static bool waits_for_release(const struct deed *deed) {
    switch (deed->operation) {
    case OP_LOCK:
    case OP_SPIN_LOCK:
    case OP_READ_LOCK:
    case OP_WRITE_LOCK:
    case OP_WAKE:
    case OP_JOIN:
        return !(deed->flags & (DEED_TIMED | DEED_SWEEPS));
    default:
        return false;
    }
}

static bool is_surely_blocked(const struct deed *head, const struct deed *rival) {
    if (!analysis.reversal_length && head->seat < 64)
        return !(rival->enabled >> head->seat & 1);
    for (uint32_t i = rival->first_mark; i < rival->first_extra && waits_for_release(head); i++)
        for (uint32_t j = head->first_mark; j < head->first_extra && history.marks[i].releases; j++)
            if (history.marks[i].touch.object == history.marks[j].touch.object)
                return true;
    return false;
}

// Whether all that conflicts with the rival also does with the head, so that none can go beside it.
static bool shadows(const struct deed *head, const struct deed *rival) {
    if (head->flags & DEED_SWEEPS || rival->flags & (DEED_SWEEPS | DEED_EXITS))
        return false;
    if (rival->end_mark - rival->first_mark != 1 || head->first_mark == head->first_extra ||
        head->operation == OP_COMPARE || head->operation == OP_ONCE)
        return false;
    const struct touch *own = &history.marks[head->first_mark].touch;
    const struct touch *other = &history.marks[rival->first_mark].touch;
    return own->access == ACCESS_WRITE && own->object == other->object && own->size >= other->size;
}

static void add_reversal(const struct deed *head, uint32_t begin) {
    const struct deed *rival = &history.deeds[begin];
    struct task *task = walk_draft(begin);
    task_add_move(task, MOVE_RIVAL, begin, rival->name);
    if (!shadows(head, rival))
        task_add_move(task, MOVE_PRINT, begin, fingerprint(rival));
    uint32_t position = begin;
    for (uint32_t i = 0; i < analysis.reversal_length; i++, position++) {
        const struct deed *deed = &history.deeds[analysis.reversal[i]];
        task_add_move(task, MOVE_NAME, position, deed->name);
        for (uint32_t m = deed->first_move; deed->flags & DEED_VARIANT && m < walk.move_count &&
                                            walk.moves[m].position == analysis.reversal[i];
             m++)
            if (walk.moves[m].kind == MOVE_VALUE)
                task_add_move(task, MOVE_VALUE, position, walk.moves[m].value);
        task->check = history_check(task->check, deed->name, deed->operation);
    }
    task_add_move(task, MOVE_HEAD, position, head->name);
    task->novelty = position;
    if (!(rival->flags & (DEED_SWEEPS | DEED_EXITS))) // or else its footprint played no part
        task_assume(task, head);
    frontier_add(task, walk_weight(begin), false);
}

static void reverse(const struct deed *head, uint32_t rival, const lanes *needed) {
    uint32_t end = lesser(head - history.deeds, history.count), length = 0;
    for (uint32_t position = rival + 1; position < end; position++) {
        analysis.reversal[length] = position;
        length += clock_includes(needed, position);
    }
    analysis.reversal_length = length;
    if (breaks_precedence(head, (struct view){rival, needed}))
        return;
    if (!is_surely_blocked(head, &history.deeds[rival])) {
        add_reversal(head, rival);
    } else if (analysis.blocked_count == MAX_BLOCKED) {
        frontier_note_gap(GAP_MEMORY);
    } else {
        clock_copy(blocked_clocks + (size_t)analysis.blocked_count * clock_width, needed);
        analysis.blocked_limits[analysis.blocked_count++] = rival;
    }
}

static void reverse_races(const struct deed *head, struct view view) {
    static lanes needed[CLOCK_VECTORS];
    static uint16_t conflicts[MAX_DEEDS];
    const uint16_t *found;
    uint32_t count = causality_conflicts(head, view, &found);
    if (!count)
        return;
    memcpy(conflicts, found, count * sizeof *found);
    causality_prerequisites(head, needed);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rival = conflicts[i];
        if (clock_includes(needed, rival))
            continue;
        if (rival < view.limit && !(history.deeds[rival].flags & DEED_FORCED) &&
            is_fresh(head, rival, needed))
            reverse(head, rival, needed);
        clock_join(needed, clock_of(rival));
    }
}

// Settling waits for every spawned worker, so it can come earlier only if some thread's steps do
// not.
static bool must_come_last(const struct deed *deed) {
    static bool is_spawned[MAX_RECORDED];
    if (deed->operation != OP_SETTLE)
        return false;
    const lanes *own = clock_of(deed->previous - 1);
    for (uint32_t position = 1; position < lesser(deed - history.deeds, history.count);
         position++) {
        const struct deed *other = &history.deeds[position];
        if (other->operation == OP_START)
            is_spawned[other->worker] = history.deeds[other->previous - 1].operation == OP_SPAWN;
        if (!is_spawned[other->worker] && !clock_includes(own, position))
            return false;
    }
    return true;
}

static bool branch(void) {
    static lanes rest[CLOCK_VECTORS];
    if (UNLIKELY(!blocked_clocks))
        blocked_clocks = layout_reserve((size_t)MAX_BLOCKED * CLOCK_VECTORS * sizeof(lanes));
    causality_analyse();
    survey_moves();
    const struct deed *last_head = &history.deeds[walk.task.novelty];
    if (UNLIKELY(last_head->flags & DEED_ONLY_READ) &&
        is_out_of_turn(last_head, (struct view){walk.task.branch, NULL}, false))
        return false;
    for (uint32_t position = greater(walk.task.novelty, 1); position < history.end; position++) {
        const struct deed *head = &history.deeds[position];
        if (head->is_inevitable || head->flags & DEED_VARIANT || must_come_last(head))
            continue;
        reverse_races(head, (struct view){lesser(position, history.count), NULL});
        while (analysis.blocked_count) {
            clock_copy(rest, blocked_clocks + (size_t)--analysis.blocked_count * clock_width);
            reverse_races(head,
                          (struct view){analysis.blocked_limits[analysis.blocked_count], rest});
        }
    }
    return true;
}

// Steps with no footprint do not race with an exit, so they must get their turn before it.
static uint32_t pick_usual(const struct seats *candidates) {
    uint32_t seat = walk.rival != NO_SEAT && seats_has(candidates, walk.rival)
                        ? walk.rival
                        : walk_keep_going(candidates);
    if (UNLIKELY(workers[seat].step.operation == OP_EXIT))
        FOR_EACH_SEAT (other, candidates)
            if (operation_access(workers[other].step.operation) == ACCESS_NONE &&
                !seats_has(&engine_sets.timed, other))
                return other;
    return seat;
}

static const struct strategy *begin_run(UNUSED const double *parameters) {
    return walk_begin(pick_usual, branch);
}

const struct strategy strategy_dpor = {.begin_run = begin_run};
