// A task is a result to come, and a list of reactions to it. Each stretch of its code is a worker.
#include "library/base.h"

#include <heddle/task.h>
#include <stdlib.h>

// NOLINTBEGIN(clang-analyzer-unix.Malloc): it cannot count references

// The code that a task runs next: one of the two functions.
struct stretch {
    heddle_task_routine *routine;
    heddle_continuation *continuation;
    void *argument, *input;
    struct heddle_task *awaited; // a reference, or NULL
    const void *site;
};

struct heddle_task {
    // Used in sections.
    bool is_complete;
    size_t references; // not first, since its address is an object apart from the task
    void *result;
    struct reaction *reactions, **last_reaction;
    size_t until_pruning; // how many more may be added before it is time for `prune`

    // Used only by whoever moves the task on.
    struct stretch next;
    uint64_t delay;
    bool is_source;
};

// What the completion of one task does to another, to which it holds a reference.
struct reaction {
    struct reaction *next;
    enum reaction_kind { REACTION_CONTINUE, REACTION_ANY, REACTION_ALL } kind;
    struct heddle_task *task;
    void *input;                  // the result of the completed task
    size_t index, count;          // of the completed task among all those awaited
    struct heddle_task *others[]; // for REACTION_ALL, references to those after `index`
};

enum { FEW_REACTIONS = 16 };

static THREAD_LOCAL struct heddle_task *running;

static struct heddle_task *new_task(size_t references) {
    struct heddle_task *task = allocate(sizeof *task);
    *task = (struct heddle_task){.references = references,
                                 .last_reaction = &task->reactions,
                                 .until_pruning = FEW_REACTIONS};
    return task;
}

static struct reaction *new_reaction(enum reaction_kind kind, struct heddle_task *task,
                                     size_t index, size_t count) {
    struct reaction *reaction = allocate(sizeof *reaction + count * sizeof *reaction->others);
    *reaction = (struct reaction){.kind = kind, .task = task, .index = index, .count = count};
    return reaction;
}

struct heddle_task *heddle_task_retain(struct heddle_task *task) {
    heddle_worker_hold();
    task->references++;
    heddle_worker_leave();
    return task;
}

// A task that is freed before it completes adds its reactions to `orphans`.
static void let_go(struct heddle_task *task, struct reaction **orphans) {
    bool is_last = --task->references == 0;
    heddle_worker_let_go(&task->references, is_last);
    if (!is_last)
        return;
    *task->last_reaction = *orphans;
    *orphans = task->reactions;
    free(task);
}

void heddle_task_release(struct heddle_task *task) {
    if (!task)
        return;
    heddle_worker_hold();
    struct reaction *orphans = NULL;
    let_go(task, &orphans);
    for (struct reaction *orphan; (orphan = orphans); free(orphan)) {
        orphans = orphan->next;
        for (size_t i = orphan->index + 1; i < orphan->count; i++)
            let_go(orphan->others[i], &orphans);
        let_go(orphan->task, &orphans);
    }
    heddle_worker_leave();
}

// A task that keeps losing to others in heddle_task_any would otherwise keep all those reactions.
static void prune(struct heddle_task *task) {
    task->until_pruning = FEW_REACTIONS;
    struct reaction **link = &task->reactions;
    for (struct reaction *reaction; (reaction = *link);) {
        if (reaction->kind == REACTION_ANY)
            heddle_worker_touch(reaction->task, HEDDLE_READ);
        if (reaction->kind == REACTION_ANY && reaction->task->is_complete) {
            *link = reaction->next;
            heddle_task_release(reaction->task);
            free(reaction);
        } else {
            link = &reaction->next;
            task->until_pruning++;
        }
    }
    task->last_reaction = link;
}

// False, with nothing added, if the task is complete.
static bool subscribe(struct heddle_task *task, struct reaction *reaction, const void *site) {
    heddle_worker_enter("await task", task, HEDDLE_WRITE, site);
    bool is_complete = task->is_complete;
    if (!is_complete) {
        if (--task->until_pruning == 0)
            prune(task);
        reaction->next = NULL;
        *task->last_reaction = reaction;
        task->last_reaction = &reaction->next;
    }
    heddle_worker_leave();
    return !is_complete;
}

// Completes a task unless it already is, and adds its reactions to `due`.
static bool resolve(struct heddle_task *task, void *result, struct reaction **due,
                    const void *site) {
    heddle_worker_enter("complete task", task, HEDDLE_WRITE, site);
    bool is_first = !task->is_complete;
    if (is_first) {
        task->is_complete = true;
        task->result = result;
        for (struct reaction *reaction = task->reactions; reaction; reaction = reaction->next)
            reaction->input = result;
        *task->last_reaction = *due;
        *due = task->reactions;
        task->reactions = NULL;
        task->last_reaction = &task->reactions;
    }
    heddle_worker_leave();
    return is_first;
}

static void run_stretch(void *argument);

// The worker takes over a reference to the task.
static void launch(struct heddle_task *task, bool continues) {
    const struct stretch *next = &task->next;
    struct heddle_worker_options options = {
        .code = next->routine ? (void (*)(void))next->routine : (void (*)(void))next->continuation,
        .continues = continues};
    heddle_worker_start(heddle_worker_create(run_stretch, task, &options, next->site));
}

// Moves a REACTION_ALL on to the next task that is not complete. False if there is none.
static bool await_next(struct reaction *reaction, const void *site) {
    while (++reaction->index < reaction->count) {
        struct heddle_task *other = reaction->others[reaction->index];
        bool is_waiting = subscribe(other, reaction, site);
        heddle_task_release(other);
        if (is_waiting)
            return true;
    }
    return false;
}

// Runs and frees a list of reactions, and those that they make due in turn.
static void react(struct reaction *due, const void *site) {
    for (struct reaction *reaction; (reaction = due);) {
        due = reaction->next;
        struct heddle_task *task = reaction->task;
        if (reaction->kind == REACTION_CONTINUE) {
            task->next.input = reaction->input;
            launch(task, true);
        } else if (reaction->kind == REACTION_ALL && await_next(reaction, site)) {
            continue;
        } else {
            resolve(task, reaction->kind == REACTION_ANY ? (void *)reaction->index : NULL, &due,
                    site);
            heddle_task_release(task);
        }
        free(reaction);
    }
}

static bool complete(struct heddle_task *task, void *result, const void *site) {
    struct reaction *due = NULL;
    bool is_first = resolve(task, result, &due, site);
    react(due, site);
    return is_first;
}

static void react_when_complete(struct heddle_task *task, struct reaction *reaction,
                                const void *site) {
    if (subscribe(task, reaction, site))
        return;
    reaction->input = task->result;
    react(reaction, site);
}

static void continue_after(struct heddle_task *awaited, struct heddle_task *task) {
    react_when_complete(awaited, new_reaction(REACTION_CONTINUE, task, 0, 0), task->next.site);
}

static void run_stretch(void *argument) {
    struct heddle_task *task = running = argument;
    struct stretch stretch = task->next;
    task->next = (struct stretch){0};
    void *result = stretch.routine ? stretch.routine(stretch.argument)
                                   : stretch.continuation(stretch.input, stretch.argument);
    running = NULL;
    struct heddle_task *awaited = task->next.awaited;
    if (awaited) {
        continue_after(awaited, task);
        heddle_task_release(awaited);
    } else if (task->next.routine) {
        launch(task, true);
    } else {
        complete(task, result, stretch.site);
        heddle_task_release(task);
    }
}

struct heddle_task *heddle_task_run(heddle_task_routine *routine, void *argument) {
    struct heddle_task *task = new_task(2);
    task->next = (struct stretch){.routine = routine, .argument = argument, .site = HEDDLE_CALLER};
    launch(task, false);
    return task;
}

struct heddle_task *heddle_task_then(struct heddle_task *task, heddle_continuation *next,
                                     void *argument) {
    struct heddle_task *later = new_task(2);
    later->next =
        (struct stretch){.continuation = next, .argument = argument, .site = HEDDLE_CALLER};
    continue_after(task, later);
    return later;
}

static void *carry_on(const char *function, struct stretch next) {
    if (!running)
        fail_misuse("%s was called outside a task", function);
    if (running->next.site)
        fail_misuse("%s was called by a task that already has a continuation", function);
    running->next = next;
    return NULL;
}

void *heddle_task_yield(heddle_task_routine *next, void *argument) {
    return carry_on(__func__,
                    (struct stretch){.routine = next, .argument = argument, .site = HEDDLE_CALLER});
}

void *heddle_task_await(struct heddle_task *task, heddle_continuation *next, void *argument) {
    return carry_on(__func__, (struct stretch){.continuation = next,
                                               .argument = argument,
                                               .awaited = heddle_task_retain(task),
                                               .site = HEDDLE_CALLER});
}

static void end_delay(void *argument, UNUSED struct heddle_message *none) {
    struct heddle_task *task = argument;
    complete(task, NULL, task->next.site);
    heddle_task_release(task);
}

static void begin_delay(void *argument) {
    static const struct heddle_pattern any; // nobody knows the worker, so nothing comes
    const struct heddle_task *task = argument;
    heddle_worker_idle(&any, task->delay, end_delay, task->next.site);
}

struct heddle_task *heddle_task_delay(uint64_t delay) {
    struct heddle_task *task = new_task(2);
    task->delay = delay;
    task->next.site = HEDDLE_CALLER;
    struct heddle_worker_options options = {.name = "delay", .continues = true};
    heddle_worker_start(heddle_worker_create(begin_delay, task, &options, HEDDLE_CALLER));
    return task;
}

struct heddle_task *heddle_task_source(void) {
    struct heddle_task *task = new_task(1);
    task->is_source = true;
    return task;
}

bool heddle_task_complete(struct heddle_task *source, void *result) {
    if (!source->is_source)
        fail_misuse("heddle_task_complete was given a task that is not a completion source");
    return complete(source, result, HEDDLE_CALLER);
}

struct heddle_task *heddle_task_all(struct heddle_task *const *tasks, size_t count) {
    struct heddle_task *task = new_task(2);
    struct reaction *reaction = new_reaction(REACTION_ALL, task, SIZE_MAX, count);
    for (size_t i = 0; i < count; i++)
        reaction->others[i] = heddle_task_retain(tasks[i]);
    react(reaction, HEDDLE_CALLER);
    return task;
}

static struct heddle_task *any(struct heddle_task *const *tasks, size_t count, const void *site) {
    if (!count)
        fail_misuse("waiting for any of no tasks would never end");
    struct heddle_task *task = new_task(1 + count);
    for (size_t i = 0; i < count; i++)
        react_when_complete(tasks[i], new_reaction(REACTION_ANY, task, i, 0), site);
    return task;
}

struct heddle_task *heddle_task_any(struct heddle_task *const *tasks, size_t count) {
    return any(tasks, count, HEDDLE_CALLER);
}

static bool is_complete(void *task) {
    return ((const struct heddle_task *)task)->is_complete;
}

static void *await_result(struct heddle_task *task, const void *site) {
    heddle_worker_pause("wait for task", task, HEDDLE_READ, is_complete, task, site);
    heddle_worker_leave();
    return task->result;
}

void *heddle_task_wait(struct heddle_task *task) {
    return await_result(task, HEDDLE_CALLER);
}

void heddle_task_wait_all(struct heddle_task *const *tasks, size_t count) {
    for (size_t i = 0; i < count; i++)
        await_result(tasks[i], HEDDLE_CALLER);
}

size_t heddle_task_wait_any(struct heddle_task *const *tasks, size_t count) {
    struct heddle_task *first = any(tasks, count, HEDDLE_CALLER);
    size_t index = (size_t)await_result(first, HEDDLE_CALLER);
    heddle_task_release(first);
    return index;
}

bool heddle_task_is_complete(struct heddle_task *task) {
    heddle_worker_enter("poll task", task, HEDDLE_READ, HEDDLE_CALLER);
    bool answer = task->is_complete;
    heddle_worker_leave();
    return answer;
}

// NOLINTEND(clang-analyzer-unix.Malloc)
