#include "runtime/strategy/exhaustive/frontier.h"

#include "runtime/machine/kernel.h"
#include "runtime/strategy/exhaustive/lessons.h"

#include <time.h>

enum {
    MAX_TASK_BYTES = POOL_BYTES,
    SLICES_PER_SHARD = 256, // every shard runs the tasks that are too large to be one slice
    SPINS = 2000,
    NAP_NANOSECONDS = 100000,
};

static struct expedition *const expedition = &((struct search *)LAYOUT_SEARCH)->expedition;
static struct trail *const trail = &((struct job *)LAYOUT_JOB)->trail;

// Of the task that was taken. Its children lie above the `marks`.
static struct {
    double weight, offspring;
    bool is_own, is_counted;
    size_t marks[2];
} taken;

static struct task_stack *stack_of(uint32_t level) {
    return &trail->stacks[level % 2];
}

static bool is_empty(const struct task_stack *stack) {
    return stack->top == stack->bottom;
}

static struct task *task_at(struct task_stack *stack, size_t offset) {
    return (struct task *)(stack->bytes + offset);
}

static struct task *top_of(struct task_stack *stack) {
    return task_at(stack, stack->top - ((uint64_t *)(stack->bytes + stack->top))[-1]);
}

static bool has_room(const struct task_stack *stack) {
    return stack->top + 2 * (size_t)MAX_TASK_BYTES <= TASK_STACK_BYTES;
}

static void push(struct task_stack *stack, struct task *task) {
    task->bytes = (uintptr_t)(task_assumed(task) + task->assumed_count) + 8 - (uintptr_t)task;
    if (task != task_at(stack, stack->top))
        memcpy(task_at(stack, stack->top), task, task->bytes);
    stack->top += task->bytes;
    ((uint64_t *)(stack->bytes + stack->top))[-1] = task->bytes;
}

static void pause_for(uint32_t attempts) {
    if (attempts < SPINS)
        __builtin_ia32_pause();
    else
        KERNEL(nanosleep, (&(struct timespec){0, NAP_NANOSECONDS}), NULL);
}

void frontier_lock(void) {
    for (uint32_t attempts = 0; !expedition_try_lock(expedition); attempts++)
        pause_for(attempts);
}

// The oldest tasks are the largest, and the newest is kept.
static void donate(struct task_stack *stack) {
    size_t end = stack->bottom, last = (unsigned char *)top_of(stack) - stack->bytes;
    while (end < last && end - stack->bottom < (stack->top - stack->bottom) / 2 &&
           expedition->pool_bytes + end + task_at(stack, end)->bytes - stack->bottom <= POOL_BYTES)
        end += task_at(stack, end)->bytes;
    if (end == stack->bottom)
        return;
    memcpy(expedition->pool + expedition->pool_bytes, stack->bytes + stack->bottom,
           end - stack->bottom);
    expedition->pool_bytes += end - stack->bottom;
    expedition->is_wanted = false;
    stack->bottom = end;
}

static void catch_up(void) {
    if (trail->generation != expedition->generation) {
        memset(&trail->generation, 0, (char *)trail->stacks - (char *)&trail->generation);
        trail->generation = expedition->generation;
        for (uint32_t level = 0; level < 2; level++)
            stack_of(level)->bottom = stack_of(level)->top = 0;
    }
    if (trail->level != expedition->level) {
        trail->level = expedition->level;
        trail->is_busy = trail->is_waiting;
        trail->is_waiting = false;
    }
    lessons_catch_up();
}

static void refill(struct task_stack *stack) {
    stack->bottom = stack->top = 0;
    if (!expedition->is_begun) {
        expedition->is_begun = true;
        *task_at(stack, 0) = (struct task){.weight = 1, .is_own = plan.shard_count <= 1};
        push(stack, task_at(stack, 0));
    } else {
        memcpy(stack->bytes, expedition->pool, expedition->pool_bytes);
        stack->top = expedition->pool_bytes;
        expedition->pool_bytes = 0;
    }
    expedition->busy += !is_empty(stack) - trail->is_busy;
    trail->is_busy = !is_empty(stack);
    if (trail->is_busy)
        return;
    expedition->is_wanted = true;
    if (!trail->is_waiting && !is_empty(stack_of(trail->level + 1))) {
        trail->is_waiting = true;
        expedition->waiting++;
    }
    if (expedition_is_idle(expedition) && !expedition->is_open && !expedition->is_exhausted)
        expedition_advance(expedition, expedition->waiting);
}

static void exchange(void) {
    frontier_lock();
    do {
        catch_up();
        if (is_empty(stack_of(trail->level)))
            refill(stack_of(trail->level));
        else if (expedition->is_wanted)
            donate(stack_of(trail->level));
    } while (trail->level != expedition->level);
    expedition_unlock(expedition);
}

static bool is_in_slice(const struct task *task) {
    struct span moves = {(uintptr_t)task->moves, (uintptr_t)task_assumed(task)};
    return hash_span(moves, 0) % plan.shard_count == plan.shard;
}

bool frontier_poll(void) {
    for (;;) {
        struct task_stack *stack = stack_of(trail->level);
        if (is_empty(stack) || trail->generation != expedition->generation ||
            expedition->is_wanted || !lessons_are_current())
            exchange();
        if (is_empty(stack = stack_of(trail->level)))
            return false;
        struct task *task = top_of(stack);
        if (task->is_own || task->weight * SLICES_PER_SHARD * plan.shard_count > 1)
            return true;
        if (is_in_slice(task))
            return task->is_own = true;
        trail->share += task->weight;
        stack->top -= task->bytes;
    }
}

bool frontier_await(void) {
    for (uint32_t attempts = 0; !frontier_poll(); attempts++) {
        if (expedition->is_exhausted || search->claimed >= plan.schedules)
            return false;
        pause_for(attempts);
    }
    return true;
}

const struct task *frontier_take(void) {
    struct task_stack *stack = stack_of(trail->level);
    const struct task *task = top_of(stack);
    stack->top -= task->bytes;
    taken = (__typeof__(taken)){task->weight,
                                1,
                                task->is_own,
                                task->is_own || is_in_slice(task),
                                {trail->stacks[0].top, trail->stacks[1].top}};
    return task;
}

struct task *frontier_draft(void) {
    struct task_stack *stack = stack_of(trail->level);
    return task_at(stack, stack->top);
}

void frontier_add(struct task *draft, double weight, bool to_next_level) {
    struct task_stack *stack = stack_of(trail->level + to_next_level);
    if (UNLIKELY(to_next_level && !has_room(stack))) {
        expedition->is_unordered = true;
        stack = stack_of(trail->level);
    }
    if (UNLIKELY(!has_room(stack))) {
        frontier_note_gap(GAP_MEMORY);
        return;
    }
    draft->weight = weight;
    draft->is_own = taken.is_own;
    taken.offspring += weight;
    push(stack, draft);
}

bool frontier_finish(void) {
    double unit = taken.weight / taken.offspring;
    for (uint32_t i = 0; i < 2; i++) {
        struct task_stack *stack = &trail->stacks[i];
        for (size_t at = taken.marks[i]; at < stack->top; at += task_at(stack, at)->bytes)
            task_at(stack, at)->weight *= unit;
    }
    trail->share += unit;
    trail->runs++;
    trail->steps += engine.choice_count + 1;
    trail->all_steps += engine.choice_count + 1;
    return taken.is_counted;
}
