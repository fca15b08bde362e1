#include "runtime/strategy/exhaustive/walk.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/run.h"
#include "runtime/memory/memory.h"
#include "runtime/strategy/exhaustive/cycles.h"

#include <stdio.h>

enum { MAX_VALUES = 1 << 16 };
enum { MAX_STEP_VALUES = 1 << 10 }; // the task that varies one repeats all before it in its step

struct walk walk;

static struct {
    walk_policy *policy;
    bool (*branch)(void);
    const struct move *next, *end; // of the task
    const struct touch *assumed;
    bool has_parked, is_closed, has_diverged;
    uint32_t value_count, forced_values;
} course;

static struct seats parked;

// Each choice of a value.
static struct value {
    uint32_t value, count;
    uint32_t position;
} values[MAX_VALUES];

static struct strategy coasting;

static bool is_parked(uint32_t seat) {
    return course.has_parked && seats_has(&parked, seat);
}

static void close_with(const struct seats *pending) {
    course.is_closed = true;
    if (clock_state.held_back)
        frontier_note_gap(GAP_HELD_BACK);
    history_close(pending);
}

static void close_history(bool current_is_pending) {
    static struct seats pending;
    if (course.is_closed)
        return;
    seats_copy(&pending, &engine_sets.live);
    if (course.has_parked)
        seats_remove_all(&pending, &parked);
    if (!current_is_pending)
        seats_remove(&pending, worker_seat(engine.current));
    close_with(&pending);
}

static void coast(bool current_is_pending) {
    close_history(current_is_pending);
    engine.strategy = &coasting;
    engine.wants_care = false;
    engine_attend_soon();
}

static uint32_t coast_from_pick(const struct seats *enabled) {
    coast(true);
    return coasting.pick_worker(enabled);
}

// A timeout that is held back can do this, as well as a program that is not repeatable.
static uint32_t diverge(const struct seats *enabled) {
    course.has_diverged = true;
    frontier_note_gap(clock_state.held_back ? GAP_HELD_BACK : GAP_DIVERGED);
    return coast_from_pick(enabled);
}

static void park(void) {
    if (!course.has_parked)
        memset(&parked, 0, sizeof parked);
    course.has_parked = true;
    seats_add(&parked, worker_seat(engine.current));
}

static const struct move *follow(void) {
    walk.moves[walk.move_count++] = *course.next;
    return course.next++;
}

INLINE bool is_next_move(bool of_value, uint32_t position) {
    return course.next < course.end && course.next->position == position &&
           (course.next->kind == MOVE_VALUE) == of_value;
}

uint32_t walk_keep_going(const struct seats *candidates) {
    uint32_t seat = seats_next(candidates, worker_seat(engine.current));
    return seat == NO_SEAT ? seats_next(candidates, 0) : seat;
}

static uint32_t pick_usual(const struct seats *enabled) {
    static struct seats candidates;
    if (LIKELY(!course.has_parked))
        return course.policy(enabled);
    seats_copy(&candidates, enabled);
    seats_remove_all(&candidates, &parked);
    return seats_count(&candidates) ? course.policy(&candidates) : NO_SEAT;
}

// The step of a reversal may turn out to be blocked there, or to come after a needless cycle.
static uint32_t refuse(uint32_t seat, uint32_t flags, const struct seats *enabled) {
    static struct seats head;
    if (seat == NO_SEAT || !(is_parked(seat) || (flags & DEED_HEAD && course.next == course.end)))
        return diverge(enabled);
    course.has_diverged = is_parked(seat);
    walk.head_is_stuck = !is_parked(seat);
    memset(&head, 0, seats_width * sizeof *head.words);
    seats_assign(&head, seat, walk.head_is_stuck);
    close_with(&head);
    run_discard();
}

// Steps between which no switch can happen count as one.
static bool extends_step(const struct seats *enabled) {
    uint32_t seat = worker_seat(engine.current);
    if (LIKELY(!seats_has(&engine_sets.pinned, seat)))
        return false;
    history_extend();
    return seats_has(enabled, seat) && !operation_gives_way(engine.current->step.operation) &&
           engine.choice_count - history.deeds[history.count - 1].choice_index < HORIZON;
}

static uint32_t pick_worker(const struct seats *enabled) {
    if (extends_step(enabled))
        return worker_seat(engine.current);
    if (UNLIKELY(history_is_full() || walk.move_count > MAX_MOVES / 2)) {
        frontier_note_gap(GAP_LONG);
        return coast_from_pick(enabled);
    }
    uint32_t position = history.count, seat = NO_SEAT, flags = 0;
    if (cycles_is_spinning() && position > walk.task.branch) {
        walk.moves[walk.move_count++] = (struct move){0, position, MOVE_PARK};
        park();
    }
    if (is_next_move(false, position) && course.next->kind == MOVE_PARK) {
        follow();
        park();
    }
    uint32_t first_move = walk.move_count;
    while (is_next_move(false, position)) {
        const struct move *move = follow();
        if (move->kind == MOVE_RIVAL) {
            walk.rival = history_find_seat(move->value);
        } else if (move->kind != MOVE_PRINT) {
            seat = move->kind == MOVE_SEAT ? move->value : history_find_seat(move->value);
            flags = DEED_FORCED | (move->kind == MOVE_HEAD ? DEED_HEAD : 0);
        }
    }
    if (!flags && UNLIKELY((seat = pick_usual(enabled)) == NO_SEAT))
        return coast_from_pick(enabled);
    if (UNLIKELY(seat == NO_SEAT || !seats_has(enabled, seat) || is_parked(seat)))
        return refuse(seat, flags, enabled);

    const struct worker *last = engine.current;
    if (seats_has(&engine_sets.ready, worker_seat(last)) &&
        !operation_gives_way(last->step.operation) && !is_parked(worker_seat(last)))
        flags |= DEED_MAY_STAY;
    struct deed *deed = history_add(&workers[seat], enabled);
    deed->flags |= flags;
    deed->first_move = first_move;
    if (UNLIKELY(course.has_parked))
        deed->enabled &= ~parked.words[0];
    if (UNLIKELY(clock_state.alarms))
        frontier_note_gap(GAP_TIMER);
    if (UNLIKELY(position == walk.task.novelty) && deed[-1].check != walk.task.check)
        return diverge(enabled);
    walk.rival = seat == walk.rival ? NO_SEAT : walk.rival;
    cycles_note_pick(&workers[seat]);
    return seat;
}

static uint32_t pick_value(enum choice_kind kind, uint32_t count) {
    uint32_t position = history.count - 1, value = 0;
    bool step_is_full = course.value_count >= MAX_STEP_VALUES &&
                        values[course.value_count - MAX_STEP_VALUES].position == position;
    if (UNLIKELY(course.value_count == MAX_VALUES || step_is_full)) {
        frontier_note_gap(GAP_LONG);
        coast(false);
        return coasting.pick_value(kind, count);
    }
    if (is_next_move(true, position)) {
        value = lesser(follow()->value, count - 1);
        course.forced_values = course.value_count + 1;
    }
    if (value)
        history.deeds[position].flags |= DEED_FORCED | DEED_HEAD | DEED_VARIANT;
    values[course.value_count++] = (struct value){value, count, position};
    return value;
}

static void worker_added(const struct worker *worker) {
    if (UNLIKELY(worker->serial >= MAX_RECORDED)) {
        frontier_note_gap(GAP_CROWD);
        coast(false);
        return;
    }
    history_add_worker(worker);
}

static int never_probe(void) {
    return -1;
}

static struct task *draft(uint32_t move_count, uint32_t position) {
    struct task *task = frontier_draft();
    *task = (struct task){.move_count = move_count,
                          .check = position ? history.deeds[position - 1].check : 0,
                          .novelty = position,
                          .branch = position,
                          .preemptions = walk.task.preemptions};
    memcpy(task->moves, walk.moves, move_count * sizeof *task->moves);
    return task;
}

struct task *walk_draft(uint32_t position) {
    return draft(history.deeds[position].first_move, position);
}

void task_assume(struct task *task, const struct deed *deed) {
    task->has_assumption = true;
    for (uint32_t i = deed->first_extra; i < deed->end_mark; i++)
        task_assumed(task)[task->assumed_count++] = history.marks[i].touch;
}

// Each run tries the next value, so a choice among millions costs no memory.
static void vary(const struct value *varied) {
    const struct deed *deed = &history.deeds[varied->position];
    uint32_t move_count = deed->first_move;
    while (move_count < walk.move_count && walk.moves[move_count].position == varied->position &&
           walk.moves[move_count].kind != MOVE_VALUE)
        move_count++;
    struct task *task = draft(move_count, varied->position);
    const struct value *value = varied;
    while (value > values && value[-1].position == varied->position)
        value--;
    for (; value <= varied; value++)
        task_add_move(task, MOVE_VALUE, value->position, value->value + (value == varied));
    if (varied->position)
        task_assume(task, deed);
    frontier_add(task, walk_weight(varied->position) * (varied->count - varied->value - 1), false);
}

static void vary_all(void) {
    bool last_was_varied =
        course.forced_values && values[course.forced_values - 1].position == walk.task.novelty;
    for (uint32_t i = course.forced_values - last_was_varied; i < course.value_count; i++)
        if (values[i].position >= walk.task.novelty && values[i].value + 1 < values[i].count)
            vary(&values[i]);
}

static void note_what_is_missing(enum ending ending) {
    struct expedition *expedition = &search->expedition;
    const char *unchecked = memory_gap();
    if (UNLIKELY(unchecked) && !(expedition->gaps & 1U << GAP_UNCHECKED)) {
        snprintf(expedition->gap_detail, sizeof expedition->gap_detail, "%s", unchecked);
        frontier_note_gap(GAP_UNCHECKED);
    }
    bool is_controlled = ending != ENDING_CUT && ending != ENDING_ABANDONED;
    for (size_t kind = 0; kind < CAVEAT_KIND_COUNT; kind++)
        is_controlled &= !job->caveats[kind].raised;
    if (UNLIKELY(!is_controlled))
        frontier_note_gap(GAP_UNCONTROLLED);
    if (UNLIKELY(expedition->runtime_address != (uintptr_t)&walk)) {
        uintptr_t other = atomic_exchange(&expedition->runtime_address, (uintptr_t)&walk);
        if (other && other != (uintptr_t)&walk && lessons_subjects)
            frontier_note_gap(GAP_DIVERGED);
    }
}

static void check_assumption(bool has_failed) {
    if (!walk.task.has_assumption || (has_failed && walk.task.novelty == history.count - 1))
        return;
    if (!walk.head_is_stuck)
        history_verify(&history.deeds[walk.task.novelty], course.assumed, walk.task.assumed_count);
    for (size_t i = 0; walk.head_is_stuck && i < walk.task.assumed_count; i++)
        history_touch(course.assumed[i]);
}

static void end_run(void) {
    const struct outcome *outcome = &job->outcome;
    bool is_stuck = outcome->ending == ENDING_FAILED && outcome->kind == FAILURE_DEADLOCK;
    bool has_failed = outcome->ending == ENDING_FAILED && !is_stuck && !course.is_closed;
    if (has_failed) // that ended the process as an exit would
        history.deeds[history.count - 1].flags |= DEED_EXITS;
    close_history(is_stuck);
    if (UNLIKELY(search->promotions))
        lessons_learn(lesson_key(SUBJECT_MODEL, search->promotions), (struct touch){0});
    if (!course.has_diverged && history.count + walk.head_is_stuck <= walk.task.novelty) {
        course.has_diverged = true;
        if (outcome->ending != ENDING_FAILED)
            frontier_note_gap(GAP_DIVERGED);
    }
    if (!course.has_diverged)
        check_assumption(has_failed);
    bool is_new = course.has_diverged || (!lessons_were_learned() && course.branch());
    if (is_new && !course.has_diverged && !walk.head_is_stuck)
        vary_all();
    if (!lessons_were_learned() && lessons_are_current())
        note_what_is_missing(outcome->ending);
    bool is_counted = frontier_finish() && is_new && !lessons_were_learned();
    if (!is_counted && outcome->ending == ENDING_PASSED)
        job->outcome.ending = ENDING_DISCARDED;
}

const struct strategy *walk_begin(walk_policy *policy, bool (*branch)(void)) {
    static const struct strategy walking = {.pick_worker = pick_worker,
                                            .pick_value = pick_value,
                                            .worker_added = worker_added,
                                            .end_run = end_run,
                                            .recall_stall = never_probe};
    coasting =
        (struct strategy){strategy_random.pick_worker, strategy_pick_any_value, .end_run = end_run};
    const struct task *task = frontier_take();
    walk.task = *task;
    walk.rival = NO_SEAT;
    walk.head_is_stuck = false;
    walk.move_count = 0;
    course = (__typeof__(course)){policy, branch, task->moves, task->moves + task->move_count,
                                  .assumed = task_assumed(task)};
    engine.unlock_steps = engine.fine_steps = true;
    history_begin();
    cycles_begin_run();
    return &walking;
}
