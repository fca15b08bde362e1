#include "tool/trace/capture.h"

#include "tool/base/names.h"
#include "tool/launch/program.h"
#include "tool/trace/tables.h"

#include <stdio.h>

struct capture {
    struct trace *trace;
    struct tables *tables;
    const struct story *story;
    uint32_t worker_count;
    GHashTable *serials; // from the library's id for a worker
};

static int32_t checked_worker(const struct capture *capture, int32_t serial) {
    return (uint32_t)serial < capture->worker_count ? serial : NO_WORKER;
}

static uint32_t capture_stack(const struct capture *capture, uint32_t index) {
    bool valid = index && index < MAX_STACKS;
    return valid ? tables_stack(capture->tables, &capture->story->stacks[index]) : 0;
}

static const char *capture_text(const struct capture *capture, uint32_t offset) {
    if (!offset || offset >= TEXT_BYTES)
        return "";
    g_autofree char *text =
        g_strndup(capture->story->text + offset, MIN(TEXT_BYTES - offset, MESSAGE_BYTES));
    return g_intern_string(text);
}

static GArray *capture_inbox(const struct capture *capture, const struct biography *life) {
    const struct story *story = capture->story;
    GArray *inbox = g_array_new(false, false, sizeof(struct trace_letter));
    for (uint32_t i = 0; i < MIN(life->letter_count, SHOWN_LETTERS); i++) {
        struct unread unread =
            story->letters[(life->first_letter + i) % G_N_ELEMENTS(story->letters)];
        struct trace_letter letter = {capture_text(capture, unread.type), unread.sender};
        g_array_append_val(inbox, letter);
    }
    return inbox;
}

// An aspect of another worker is shown as that worker, and the library's other hashes not at all.
static struct trace_step capture_step(const struct capture *capture, uint32_t worker,
                                      struct step step, uint32_t stack, uint32_t label) {
    void *serial;
    if (g_hash_table_lookup_extended(capture->serials, (void *)id_of_object(step.object), NULL,
                                     &serial))
        step.object = (uintptr_t)serial != worker || step.operation == OP_SEND
                          ? WORKER_OBJECT + (uintptr_t)serial
                          : 0;
    else if (step.object >> 62)
        step.object = 0;
    struct trace_step entered = tables_step(capture->tables, &step, capture_stack(capture, stack));
    entered.label = tables_label(capture->tables, capture_text(capture, label));
    return entered;
}

static void capture_workers(const struct capture *capture) {
    for (uint32_t i = 0; i < capture->worker_count; i++) {
        const struct biography *life = &capture->story->workers[i];
        struct trace_worker worker = {
            .parent = checked_worker(capture, life->parent),
            .ordinal = life->ordinal,
            .routine = i ? tables_function(capture->tables, life->routine) : "main",
            .created_at = capture_stack(capture, life->created_at),
            .finished = life->finished,
            .blocked = !life->finished && life->blocked,
            .awaited = life->finished ? NO_WORKER : checked_worker(capture, life->awaited),
            .idle = life->idle,
            .state = capture_text(capture, life->state),
            .letter_count = life->letter_count,
            .inbox = capture_inbox(capture, life),
        };
        if (life->title)
            worker.routine = capture_text(capture, life->title);
        if (life->id)
            g_hash_table_insert(capture->serials, (void *)life->id, GUINT_TO_POINTER(i));
        g_array_append_val(capture->trace->workers, worker);
    }
}

static void capture_pending_steps(const struct capture *capture) {
    for (uint32_t i = 0; i < capture->worker_count; i++) {
        const struct biography *life = &capture->story->workers[i];
        if (!life->finished)
            trace_worker(capture->trace, i)->pending =
                capture_step(capture, i, life->pending, life->stack, life->pending_label);
    }
}

static void capture_events(const struct capture *capture, const GArray *choices) {
    g_array_set_size(capture->trace->events, choices->len);
    for (guint i = 0; i < choices->len; i++) {
        struct trace_event *event = trace_event(capture->trace, i);
        *event = (struct trace_event){.choice = g_array_index(choices, choice, i)};
        if (!capture->story)
            continue;
        const struct event *seen = &capture->story->events[i];
        event->worker = seen->worker < capture->worker_count ? seen->worker : 0;
        event->flags = seen->flags;
        event->value = seen->value;
        event->states = tables_label(capture->tables, capture_text(capture, seen->states));
        event->cause = seen->cause <= i ? seen->cause : 0;
        if (choice_kind(event->choice) == CHOICE_WORKER)
            event->step = capture_step(capture, seen->worker, seen->step, seen->stack, seen->label);
    }
}

// Where a failure of no one worker shows best: in a cycle, or else at a worker that does not
// merely wait for another to end.
static uint32_t stuck_place(const struct trace *trace) {
    int32_t cycle = trace_find_cycle(trace);
    if (cycle != NO_WORKER)
        return trace_step_place(trace, &trace_worker(trace, cycle)->pending);
    uint32_t place = 0;
    for (guint i = 0; i < trace->workers->len; i++) {
        const struct trace_worker *worker = trace_worker(trace, i);
        if (worker->finished || worker->idle)
            continue;
        place = trace_step_place(trace, &worker->pending);
        const char *operation = trace_operation(trace, worker->pending.operation);
        if (!g_str_equal(operation, "join") && !g_str_equal(operation, "settle"))
            break;
    }
    return place;
}

// An assertion knows its line even without debug information, or when the compiler merged calls.
static uint32_t asserted_place(struct trace *trace, uint32_t place, const struct outcome *outcome) {
    struct frame frame = *trace_frame(trace, place);
    g_autofree char *found = g_path_get_basename(frame.file);
    g_autofree char *stated = g_path_get_basename(outcome->file);
    if (!*frame.file)
        frame.file = g_intern_string(outcome->file);
    else if (!g_str_equal(found, stated))
        return place;
    frame.line = outcome->line;
    return g_array_append_val(trace->frames, frame)->len - 1;
}

static const char *source_line(const struct frame *frame) {
    FILE *file = g_file_test(frame->file, G_FILE_TEST_IS_REGULAR) ? fopen(frame->file, "re") : NULL;
    if (!file)
        return "";
    g_autofree char *line = NULL;
    size_t capacity = 0;
    uint32_t number = 0;
    while (number < frame->line && getline(&line, &capacity, file) >= 0)
        number++;
    fclose(file);
    return line && number == frame->line ? g_intern_string(g_strchomp(line)) : "";
}

static void capture_failure(const struct capture *capture, const struct outcome *outcome) {
    struct trace *trace = capture->trace;
    struct trace_failure *failure = &trace->failure;
    failure->kind = names_failure(outcome->kind);
    failure->message = g_intern_string(*outcome->message ? outcome->message : failure->kind);
    failure->worker = checked_worker(capture, outcome->worker);
    failure->status = outcome->status;
    failure->stack = tables_stack(capture->tables, &outcome->stack);
    failure->place = trace_stack_place(trace, failure->stack);
    if (outcome->line)
        failure->place = asserted_place(trace, failure->place, outcome);
    if (outcome->kind == FAILURE_DEADLOCK || (outcome->kind == FAILURE_LIVELOCK && !failure->place))
        failure->place = stuck_place(trace);
    failure->source = source_line(trace_frame(trace, failure->place));
}

struct trace *trace_capture(const struct target *target, const struct run *run,
                            const struct story *story) {
    struct trace *trace = trace_new();
    for (char **word = target->command; *word; word++)
        g_array_append_vals(trace->command, &(const char *){g_intern_string(*word)}, 1);
    trace->directory = g_intern_string(target->directory);
    trace->executable = g_intern_string(
        run->modules->len ? g_array_index(run->modules, struct module, 0).path : target->path);
    trace->build_id = program_build_id(trace->executable);
    trace->model = run->outcome.model;
    g_bytes_unref(trace->input);
    g_bytes_unref(trace->output);
    trace->input = target_input(target, run->input_length);
    trace->output = g_bytes_ref(run->output);

    SCOPED(tables) tables = tables_open(trace, run->modules);
    g_autoptr(GHashTable) serials = g_hash_table_new(NULL, NULL);
    struct capture capture = {trace, tables, story,
                              story ? MIN(story->worker_count, MAX_WORKERS) : 0, serials};
    capture_workers(&capture);
    capture_events(&capture, run->choices);
    capture_pending_steps(&capture);
    if (run->outcome.ending == ENDING_FAILED)
        capture_failure(&capture, &run->outcome);
    return trace;
}
