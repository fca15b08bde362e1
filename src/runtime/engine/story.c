#include "runtime/engine/story.h"

#include "runtime/engine/changes.h"
#include "runtime/engine/homes.h"
#include "runtime/engine/queue.h"
#include "runtime/engine/run.h"
#include "runtime/machine/hash.h"
#include "runtime/machine/venture.h"

#include <stdio.h>
#include <string.h>

static struct story *const story = &((struct job *)LAYOUT_JOB)->story;

static uint32_t latest_stacks[MAX_SEATS];
static uint64_t latest_step;
static struct event *awaited;

// For each seat, the `cause` of its next step.
static uint32_t causes[MAX_SEATS];
static struct seats was_ready;

void (*story_epilogue)(void);

// Equal stacks share an index. Constructors allocate before story_begin, so the count is kept here.
uint32_t story_stack(uintptr_t site) {
    static uint32_t slots[2 * MAX_STACKS], count = 1;
    struct stack stack = {.depth = 1, .frames = {site}};
    if (!site) {
        run_take_stack(&stack, 0);
        homes_note_frames(engine.current, stack.depth);
    }
    uintptr_t frames = (uintptr_t)stack.frames;
    size_t slot = hash_span((struct span){frames, frames + sizeof stack.frames}, 0);
    for (; slots[slot %= COUNT_OF(slots)]; slot++)
        if (memcmp(story->stacks[slots[slot]].frames, stack.frames, sizeof stack.frames) == 0)
            return slots[slot];
    if (count >= MAX_STACKS)
        return 0;
    story->stacks[count] = stack;
    return slots[slot] = count++;
}

uint32_t story_text(const char *text) {
    static uint32_t slots[TEXT_BYTES]; // twice as many as there can be strings
    if (!text || !*text)
        return 0;
    size_t bytes = strlen(text) + 1;
    size_t slot = hash_span((struct span){(uintptr_t)text, (uintptr_t)text + bytes}, 0);
    for (; slots[slot %= COUNT_OF(slots)]; slot++)
        if (strcmp(story->text + slots[slot], text) == 0)
            return slots[slot];
    if (bytes > TEXT_BYTES - story->text_length)
        return 0;
    memcpy(story->text + story->text_length, text, bytes);
    slots[slot] = story->text_length;
    story->text_length += bytes;
    return slots[slot];
}

void story_begin(void) {
    story->text_length = story->worker_count = 1;
    story->workers[0] =
        (struct biography){.parent = NO_WORKER, .ordinal = 1, .id = id_of_name(workers[0].name)};
}

bool story_is_detailed(void) {
    return engine.choice_count < STACKED_EVENTS / 4 ||
           engine.choice_count + STACKED_EVENTS >= job->cue_count;
}

static void read_value(void *argument) {
    struct event *event = argument;
    memcpy(&event->value, (const void *)event->step.object, event->step.size);
    event->flags |= EVENT_HAS_VALUE;
}

static void read_before(void *argument) {
    struct event *event = argument;
    memcpy(&event->before, (const void *)event->step.object, event->step.size);
    event->flags |= EVENT_HAS_BEFORE;
}

void story_venture(void (*function)(void *), void *argument) {
    bool was_muted = engine.muted;
    engine.muted = true;
    venture_call(function, argument);
    engine.muted = was_muted;
}

void story_settle_value(void) {
    if (awaited)
        story_venture(read_value, awaited);
    awaited = NULL;
}

static void finish_step(void) {
    story_settle_value();
    changes_review();
}

// A worker that blocks in the middle of a long run keeps only its site.
void story_note_stack(const struct worker *worker) {
    bool wanted = story_is_detailed() && seats_has(&engine_sets.live, worker_seat(worker));
    latest_stacks[worker_seat(worker)] = wanted ? story_stack(0) : 0;
    if (!wanted)
        homes_note_frames(worker, 0);
    finish_step();
}

void story_add_worker(const struct worker *worker, uintptr_t routine) {
    story->workers[worker->serial] = (struct biography){.parent = (int32_t)engine.current->serial,
                                                        .ordinal = engine.current->children,
                                                        .routine = routine,
                                                        .id = id_of_name(worker->name),
                                                        .created_at = story_stack(0)};
    story->worker_count = worker->serial + 1;
    latest_stacks[worker_seat(worker)] = causes[worker_seat(worker)] = 0;
    seats_add(&was_ready, worker_seat(worker));
    homes_note_frames(worker, 0);
}

void story_finish_worker(const struct worker *worker) {
    story->workers[worker->serial].finished = true;
}

// A signal may only move a waiter on to its mutex, yet it is the signal that ends the wait.
static void find_causes(void) {
    static struct seats enabled;
    const struct step *latest = &story->events[latest_step].step;
    if (latest->operation == OP_SIGNAL || latest->operation == OP_BROADCAST) {
        FOR_EACH_SEAT (seat, &engine_sets.live) {
            const struct worker *worker = &workers[seat];
            if (worker->step.operation == OP_WAKE && worker->step.object == latest->object &&
                !causes[seat] && (!worker->queue || worker->queue->object != latest->object))
                causes[seat] = latest_step + 1;
        }
    }
    seats_copy(&enabled, &engine_sets.ready);
    seats_remove_all(&enabled, &was_ready);
    FOR_EACH_SEAT (seat, &enabled)
        if (workers[seat].step.operation != OP_WAKE || !causes[seat])
            causes[seat] = latest_step + 1;
    seats_copy(&was_ready, &engine_sets.ready);
}

static void locate(const struct step *step) {
    homes_locate(step->object);
    homes_locate(step->other);
    changes_watch(step->object);
}

void story_add_step(const struct worker *worker, bool last_could_go_on) {
    const struct worker *last = engine.current;
    bool preempts =
        worker != last && last_could_go_on && !operation_gives_way(last->step.operation);
    find_causes();
    locate(&worker->step);
    uint32_t *cause = &causes[worker_seat(worker)];
    latest_step = engine.choice_count;
    story->events[latest_step] =
        (struct event){.choice = choice_make(CHOICE_WORKER, worker_seat(worker)),
                       .worker = worker->serial,
                       .stack = latest_stacks[worker_seat(worker)],
                       .flags = (preempts ? EVENT_PREEMPTS : 0) |
                                (worker->wake == WAKE_TIMEOUT ? EVENT_TIMED_OUT : 0) |
                                (worker->wake == WAKE_INTERRUPT ? EVENT_INTERRUPTED : 0),
                       .printed = (uint32_t)job->output_length,
                       .step = worker->step,
                       .cause = worker->wake == WAKE_READY && latest_step ? *cause : 0};
    *cause = 0;
    enum operation operation = worker->step.operation;
    if ((operation == OP_MODIFY || operation == OP_COMPARE) &&
        worker->step.size <= sizeof(uint64_t))
        story_venture(read_before, &story->events[latest_step]);
}

void story_add_choice(choice entry) {
    story->events[engine.choice_count] = (struct event){
        .choice = entry, .worker = engine.current->serial, .printed = (uint32_t)job->output_length};
}

void story_hide_choices(uint64_t first) {
    for (uint64_t i = engine.choice_count;
         i-- > first && choice_kind(story->events[i].choice) == CHOICE_DATA;)
        story->events[i].flags |= EVENT_HIDDEN;
}

struct event *story_add_aside(struct step step) {
    homes_locate(step.object);
    struct aside *aside = &story->asides[story->aside_count++ % MAX_ASIDES];
    *aside = (struct aside){engine.choice_count, {.worker = engine.current->serial, .step = step}};
    return &aside->event;
}

static bool has_step(void) {
    return UNLIKELY(plan.replay) && !engine.solitude && engine.choice_count;
}

void story_await_value(struct event *aside) {
    awaited = aside || !has_step() ? aside : &story->events[latest_step];
}

void story_set_value(uint64_t value) {
    if (!has_step())
        return;
    story->events[latest_step].flags |= EVENT_HAS_VALUE;
    story->events[latest_step].value = value;
}

void story_add_flags(uint32_t flags) {
    if (has_step())
        story->events[latest_step].flags |= flags;
}

void story_set_object(uintptr_t object) {
    if (has_step())
        story->events[latest_step].step.object = object;
}

void story_set_label(const char *label) {
    if (has_step())
        story->events[latest_step].label = story_text(label);
}

void story_set_cause(uint64_t index) {
    if (has_step())
        story->events[latest_step].cause = (uint32_t)index + 1;
}

void story_add_state(const char *monitor, const char *state) {
    if (!has_step())
        return;
    uint32_t *states = &story->events[latest_step].states;
    char text[256];
    snprintf(text, sizeof text, "%s%s%s%s%s", story->text + *states, *states ? ", " : "",
             monitor ? monitor : "", monitor ? " " : "", state);
    *states = story_text(text);
}

void story_title_worker(const struct worker *worker, const char *title) {
    story->workers[worker->serial].title = story_text(title);
}

void story_end(void) {
    finish_step();
    FOR_EACH_SEAT (seat, &engine_sets.live) {
        const struct worker *worker = &workers[seat];
        struct biography *biography = &story->workers[worker->serial];
        int32_t holder = worker->queue ? host.holder(worker) : 0;
        uint32_t serial = (uint32_t)holder - plan.model.process_id;
        biography->blocked = !seats_has(&engine_sets.ready, seat);
        biography->awaited = serial < engine.created ? (int32_t)serial : NO_WORKER;
        biography->stack = latest_stacks[seat];
        biography->pending = worker->step;
        locate(&worker->step);
    }
    if (story_epilogue)
        story_epilogue();
}
