#include "tool/trace/capture.h"

#include "tool/base/text.h"
#include "tool/launch/program.h"
#include "tool/trace/asides.h"
#include "tool/trace/blame.h"
#include "tool/trace/witnesses.h"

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

static GArray *capture_inbox(const struct capture *capture, const struct biography *life) {
    const struct story *story = capture->story;
    GArray *inbox = g_array_new(false, false, sizeof(struct trace_letter));
    for (uint32_t i = 0; i < MIN(life->letter_count, SHOWN_LETTERS); i++) {
        struct unread unread =
            story->letters[(life->first_letter + i) % G_N_ELEMENTS(story->letters)];
        struct trace_letter letter = {tables_story_text(capture->tables, unread.type),
                                      unread.sender};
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
    struct trace_step entered =
        tables_step(capture->tables, &step, tables_story_stack(capture->tables, stack));
    entered.label =
        label ? tables_label(capture->tables, tables_story_text(capture->tables, label)) : 0;
    return entered;
}

static void capture_workers(const struct capture *capture) {
    for (uint32_t i = 0; i < capture->worker_count; i++) {
        const struct biography *life = &capture->story->workers[i];
        struct trace_worker worker = {
            .parent = checked_worker(capture, life->parent),
            .ordinal = life->ordinal,
            .routine = i ? tables_function(capture->tables, life->routine) : "main",
            .created_at = tables_story_stack(capture->tables, life->created_at),
            .finished = life->finished,
            .removed = life->removed,
            .blocked = !life->finished && life->blocked,
            .awaited = life->finished ? NO_WORKER : checked_worker(capture, life->awaited),
            .idle = life->idle,
            .state = tables_story_text(capture->tables, life->state),
            .letter_count = life->letter_count,
            .inbox = capture_inbox(capture, life),
        };
        if (life->title)
            worker.routine = tables_story_text(capture->tables, life->title);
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

static void capture_event(const struct capture *capture, uint32_t index) {
    struct trace_event *event = trace_event(capture->trace, index);
    const struct event *seen = &capture->story->events[index];
    event->worker = seen->worker < capture->worker_count ? seen->worker : 0;
    if (seen->states)
        event->states =
            tables_label(capture->tables, tables_story_text(capture->tables, seen->states));
    event->cause = seen->cause <= index ? seen->cause : 0;
    event->flags = seen->flags & EVENT_HIDDEN;
    if (choice_kind(event->choice) != CHOICE_WORKER)
        return;
    event->step = capture_step(capture, seen->worker, seen->step, seen->stack, seen->label);
    tables_values(capture->tables, seen, event);
}

static void capture_story(const struct capture *capture) {
    struct trace *trace = capture->trace;
    trace->plain = !symbols_lookup(tables_symbols(capture->tables), "__tsan_init", &(uintptr_t){0});
    SCOPED(asides) asides = asides_open(trace, capture->tables, capture->story);
    capture_workers(capture);
    for (guint i = 0; i < trace->events->len; i++) {
        asides_enter(asides, i);
        capture_event(capture, i);
    }
    asides_enter(asides, trace->events->len);
    capture_pending_steps(capture);
    witnesses_capture(trace, capture->tables, capture->story);
}

// The outermost of the user's functions that has a name of its own, or "".
static const char *outermost_function(const struct trace *trace, uint32_t stack) {
    const GArray *frames = trace_stack(trace, stack);
    for (guint i = frames->len; i--;) {
        const struct frame *frame = trace_frame(trace, g_array_index(frames, uint32_t, i));
        if (!frame->system && !frame_is_lambda(frame))
            return frame->function;
    }
    return "";
}

// A std::thread starts in a library, so it is called after the function in which it took its steps.
static void title_workers(struct trace *trace) {
    g_autofree const char **titles = g_new0(const char *, trace->workers->len);
    for (guint i = 0; i < trace->events->len + trace->workers->len; i++) {
        bool is_event = i < trace->events->len;
        uint32_t serial = is_event ? trace_event(trace, i)->worker : i - trace->events->len;
        struct trace_worker *worker = trace_worker(trace, serial);
        uint32_t stack = is_event ? trace_event(trace, i)->step.stack : worker->pending.stack;
        if (!is_event && (int32_t)serial == trace->failure.worker)
            stack = trace->failure.stack;
        if (*worker->routine)
            continue;
        const char *function = outermost_function(trace, stack);
        if (*function)
            titles[serial] = !titles[serial] || titles[serial] == function ? function : "";
        if (!is_event && titles[serial])
            worker->routine = titles[serial];
    }
}

struct trace *trace_capture(const struct target *target, const struct run *run,
                            const struct story *story) {
    struct trace *trace = trace_new();
    for (char **word = target->command; *word; word++)
        g_array_append_vals(trace->command, &(const char *){text_intern(*word)}, 1);
    trace->directory = text_intern(target->directory);
    trace->executable = text_intern(
        run->modules->len ? g_array_index(run->modules, struct module, 0).path : target->path);
    trace->build_id = program_build_id(trace->executable);
    trace->model = run->outcome.model;
    g_bytes_unref(trace->input);
    g_bytes_unref(trace->output);
    trace->input = target_input(target, run->input_length);
    trace->output = g_bytes_ref(run->output);

    SCOPED(tables) tables = tables_open(trace, run->modules, story);
    g_autoptr(GHashTable) serials = g_hash_table_new(NULL, NULL);
    struct capture capture = {trace, tables, story,
                              story ? MIN(story->worker_count, MAX_WORKERS) : 0, serials};
    g_array_set_size(trace->events, run->choices->len);
    for (guint i = 0; i < run->choices->len; i++)
        *trace_event(trace, i) =
            (struct trace_event){.choice = g_array_index(run->choices, choice, i)};
    if (capture.worker_count)
        capture_story(&capture);
    if (run->outcome.ending == ENDING_FAILED)
        blame_assign(trace, tables, run, capture.worker_count ? story : NULL);
    if (capture.worker_count)
        title_workers(trace);
    tables_finish(tables);
    return trace;
}
