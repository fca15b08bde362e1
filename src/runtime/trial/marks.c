#include "runtime/trial/marks.h"

#include "runtime/engine/run.h"
#include "runtime/engine/story.h"
#include "runtime/trial/take.h"

#include <stdlib.h>

enum { OPERATIONS_PER_STEP = 4 }; // by what they cost

static struct reduction *const reduction = &((struct job *)LAYOUT_JOB)->reduction;

static struct progress {
    uint32_t operations; // begun or skipped
    uint32_t depth;      // an operation within another is a part of it
    uint64_t boundary;   // how many choices the run had made when one last ended or was skipped
    uint64_t asked_outside[SOURCE_COUNT], asked_inside[SOURCE_COUNT];
} progresses[MAX_SEATS];

void marks_add_worker(const struct worker *worker) {
    progresses[worker_seat(worker)] = (struct progress){0};
}

static bool is_removed(const struct worker *worker, uint32_t operation) {
    struct removal key = {worker->name, operation, operation};
    return bsearch(&key, reduction->removals, reduction->removal_count, sizeof key,
                   removal_compare);
}

bool marks_is_removed(const struct worker *worker) {
    return is_removed(worker, WHOLE_THREAD);
}

bool marks_remove_thread(const struct worker *worker) {
    if (plan.trials)
        take_role(worker)->is_thread = true;
    else
        job->story.workers[worker->serial].removed = marks_is_removed(worker);
    return marks_is_removed(worker);
}

uint32_t marks_position(uint32_t seat) {
    return 2 * progresses[seat].operations - (progresses[seat].depth > 0);
}

uint64_t marks_value(enum value_source source, uint64_t fresh) {
    struct progress *progress = &progresses[worker_seat(engine.current)];
    bool is_inside = progress->depth && !(source == SOURCE_CHOOSE && trial->question.unmarked);
    struct pin key = {
        .worker = engine.current->name,
        .operation = is_inside ? progress->operations : 0,
        .source = source,
        .ordinal = (is_inside ? progress->asked_inside : progress->asked_outside)[source]++,
        .value = fresh,
    };
    const struct pin *pin =
        bsearch(&key, reduction->pins, reduction->pin_count, sizeof key, pin_compare);
    if (pin)
        return pin->value;
    if (plan.trials && (source == SOURCE_CHOOSE || trial->question.pins_rand))
        take_add_pin(&key);
    return fresh;
}

EXPORT bool heddle_op_begin(const char *name);
EXPORT void heddle_op_end(void);

// A loop whose operations are all removed may never end, and takes no step that would show it.
static void count_operation(uint32_t number) {
    take_role(engine.current)->operations = number;
    trial->answer.effort += number % OPERATIONS_PER_STEP == 0;
    if (number > trial->question.max_steps && is_removed(engine.current, number))
        run_cut();
}

bool heddle_op_begin(const char *name) {
    if (!marks_are_kept())
        return true;
    struct progress *progress = &progresses[worker_seat(engine.current)];
    if (!progress->depth) {
        progress->operations++;
        if (plan.trials)
            count_operation(progress->operations);
        if (is_removed(engine.current, progress->operations)) {
            if (plan.replay)
                story_hide_choices(progress->boundary);
            progress->boundary = engine.choice_count;
            return false;
        }
        for (enum value_source source = 0; source < SOURCE_COUNT; source++)
            progress->asked_inside[source] = 0;
    }
    if (plan.replay && name) {
        struct event *event = story_add_aside((struct step){.site = CALLER, .operation = OP_BEGIN});
        event->label = story_text(name);
    }
    progress->depth++;
    return true;
}

void heddle_op_end(void) {
    struct progress *progress = &progresses[worker_seat(engine.current)];
    if (marks_are_kept() && progress->depth) {
        progress->depth--;
        progress->boundary = engine.choice_count;
    }
}
