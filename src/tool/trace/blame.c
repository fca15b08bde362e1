#include "tool/trace/blame.h"

#include "tool/base/names.h"
#include "tool/base/text.h"
#include "tool/symbols/source.h"
#include "tool/trace/suite.h"

// Where a failure of no one worker shows best: in a cycle, or else at a worker that does not
// merely wait for another to end.
static uint32_t stuck_place(const struct trace *trace) {
    g_autofree int32_t *awaited = trace_awaited(trace);
    int32_t cycle = trace_find_cycle(trace, awaited);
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

static uint32_t add_frame(struct trace *trace, struct frame frame) {
    return g_array_append_val(trace->frames, frame)->len - 1;
}

static bool is_same_file(const char *a, const char *b) {
    g_autofree char *first = g_path_get_basename(a), *second = g_path_get_basename(b);
    return g_str_equal(first, second);
}

// An assertion knows its line even without debug information, or when the compiler merged calls.
static uint32_t asserted_place(struct trace *trace, uint32_t place, const struct outcome *outcome) {
    struct frame frame = *trace_frame(trace, place);
    if (!*frame.file)
        frame.file = text_intern(outcome->file);
    else if (!is_same_file(frame.file, outcome->file))
        return place;
    frame.line = outcome->line;
    return add_frame(trace, frame);
}

static bool may_return(const char *line, int32_t status) {
    g_autoptr(GRegex) statement = g_regex_new(
        "^(?:(?!//|\").)*\\breturn\\b\\s*\\(?(?:(\\d+|EXIT_SUCCESS)\\)?;)?", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) info = NULL;
    if (!g_regex_match(statement, line, 0, &info))
        return false;
    g_autofree char *constant = g_match_info_fetch(info, 1);
    return !constant || !*constant || (g_ascii_strtoll(constant, NULL, 10) & 0xff) == status;
}

// Main has left no trace of where it returned. If only one statement can have given the status, it
// is that one; otherwise this is main's first line.
static uint32_t returned_place(struct trace *trace, struct symbols *symbols, int32_t status) {
    uintptr_t address = 0;
    if (!symbols_lookup(symbols, "main", &address) || !address)
        return 0;
    symbols_frames(symbols, address + 1, trace->frames);
    struct frame *frame = trace_frame(trace, trace->frames->len - 1);
    g_autoptr(GPtrArray) lines = source_read(frame->file);
    uint32_t found = 0, count = 0;
    for (uint32_t line = frame->line; line <= lines->len && *source_line(lines, line) != '}';
         line++) {
        if (may_return(source_line(lines, line), status)) {
            found = line;
            count++;
        }
    }
    frame->line = count == 1 ? found : frame->line;
    return trace->frames->len - 1;
}

// Whether the user's own code called `exit`.
static bool is_in_exit(const struct trace *trace, uint32_t stack) {
    return frame_relevance(trace_frame(trace, trace_stack_place(trace, stack))) > 0;
}

// A framework's file name is as the compiler was given it.
static uint32_t checked_place(struct trace *trace, const struct suite_test *test) {
    struct frame frame = {.function = "", .file = test->file, .line = test->line, .module = ""};
    for (guint i = 0; i < trace->frames->len; i++)
        if (is_same_file(trace_frame(trace, i)->file, test->file))
            frame.file = trace_frame(trace, i)->file;
    return add_frame(trace, frame);
}

// How many events came before the output had reached `offset` in the part of it that the run kept.
static uint32_t events_before(const struct run *run, const struct story *story, size_t offset) {
    uint32_t position = (uint32_t)(run->output_length - g_bytes_get_size(run->output) + offset);
    uint32_t count = story ? run->choices->len : 0;
    while (count && (int32_t)(story->events[count - 1].printed - position) >= 0)
        count--;
    return count;
}

static const char *numbered_test_in(const struct trace *trace, const bool *is_test,
                                    uint32_t stack) {
    const GArray *frames = trace_stack(trace, stack);
    for (guint i = 0; i < frames->len; i++)
        if (is_test[g_array_index(frames, uint32_t, i)])
            return trace_frame(trace, g_array_index(frames, uint32_t, i))->function;
    return NULL;
}

// Catch2 does not say when a test starts, or which one hangs, but main's stacks do.
static void follow_numbered_tests(struct trace *trace) {
    struct trace_failure *failure = &trace->failure;
    g_autofree bool *is_test = g_new0(bool, trace->frames->len);
    bool any = false;
    for (guint i = 0; i < trace->frames->len; i++) {
        struct frame *frame = trace_frame(trace, i);
        const char *name = suite_is_numbered_test(frame->function) && !frame_is_lambda(frame)
                               ? suite_name_numbered_test(frame->file, frame->line)
                               : "";
        any |= is_test[i] = *name;
        frame->function = *name ? name : frame->function;
    }
    if (!any || !trace->workers->len)
        return;
    uint32_t stack = failure->worker ? trace_worker(trace, 0)->pending.stack : failure->stack;
    const char *running = numbered_test_in(trace, is_test, stack);
    failure->test = *failure->test || !running ? failure->test : running;
    for (uint32_t i = trace->events->len - failure->events_after; i-- && !failure->first_event;) {
        const char *test = numbered_test_in(trace, is_test, trace_event(trace, i)->step.stack);
        if (test && *failure->test && !g_str_equal(test, failure->test))
            failure->first_event = i + 1;
    }
}

static void blame_test(struct trace *trace, const struct run *run, const struct story *story) {
    struct trace_failure *failure = &trace->failure;
    struct suite suite = suite_read(run->output);
    bool has_ended = run->outcome.kind == FAILURE_EXIT && !*suite.running.name;
    const struct suite_test *test = has_ended ? &suite.failed : &suite.running;
    failure->test = test->name;
    failure->detail = test->message;
    if (test->started)
        failure->first_event = events_before(run, story, test->started);
    if (has_ended && *test->name) {
        g_autofree char *message = g_strdup_printf("test '%s' failed", test->name);
        failure->message = text_intern(message);
        failure->place = *test->file ? checked_place(trace, test) : 0;
        failure->stack = 0;
        if (story && test->failed)
            failure->events_after = trace->events->len - events_before(run, story, test->failed);
    }
    follow_numbered_tests(trace);
}

void blame_assign(struct trace *trace, struct tables *tables, const struct run *run,
                  const struct story *story) {
    const struct outcome *outcome = &run->outcome;
    struct trace_failure *failure = &trace->failure;
    failure->kind = names_failure(outcome->kind);
    failure->message = text_intern(*outcome->message ? outcome->message : failure->kind);
    failure->worker = (uint32_t)outcome->worker < trace->workers->len ? outcome->worker : NO_WORKER;
    failure->status = outcome->status;
    failure->stack = tables_stack(tables, &outcome->stack);
    failure->place = trace_stack_place(trace, failure->stack);
    if (outcome->line)
        failure->place = asserted_place(trace, failure->place, outcome);
    if (outcome->kind == FAILURE_EXIT && outcome->worker == 0 &&
        !is_in_exit(trace, failure->stack)) {
        failure->stack = 0;
        failure->place = returned_place(trace, tables_symbols(tables), outcome->status);
    }
    if (outcome->kind == FAILURE_DEADLOCK || (outcome->kind == FAILURE_LIVELOCK && !failure->place))
        failure->place = stuck_place(trace);
    blame_test(trace, run, story);
    const struct frame *place = trace_frame(trace, failure->place);
    g_autoptr(GPtrArray) lines = source_read(place->file);
    failure->source = text_intern(source_line(lines, place->line));
}
