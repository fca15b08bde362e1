#include "tool/report/failure.h"

#include "tool/base/text.h"
#include "tool/report/steps.h"
#include "tool/report/terminal.h"

#include <inttypes.h>

// In lines. Steps get the room that the other parts leave.
enum { BODY_HEIGHT = 36, LEAST_STEPS = 10, MOST_STEPS = 24, OUTPUT_HEIGHT = 8, STUCK_HEIGHT = 14 };
enum { FAILURE_FRAMES = 4, STUCK_FRAMES = 3, LINE_WIDTH = 200 };

static void print_frame(const struct trace *trace, const char *lead, uint32_t frame) {
    g_autofree char *place = frame_describe(trace_frame(trace, frame));
    g_autofree char *line = text_line(place, LINE_WIDTH);
    terminal_print("%s %s\n", lead, line);
}

// Prints up to `limit` of the user's frames that are outside the stack's place. These functions
// return how many lines they printed.
static size_t print_callers(const struct trace *trace, uint32_t stack, size_t limit) {
    const GArray *frames = trace_stack(trace, stack);
    uint32_t place = trace_stack_place(trace, stack);
    size_t lines = 0;
    bool outside = false;
    for (guint i = 0; i < frames->len && lines < limit; i++) {
        uint32_t frame = g_array_index(frames, uint32_t, i);
        if (outside && !trace_frame(trace, frame)->system) {
            print_frame(trace, "      from", frame);
            lines++;
        }
        outside |= frame == place;
    }
    return lines;
}

static size_t print_place(const struct trace *trace, bool with_callers) {
    const struct trace_failure *failure = &trace->failure;
    if (!failure->place)
        return 0;
    print_frame(trace, "  -->", failure->place);
    size_t lines = 1 + (with_callers ? print_callers(trace, failure->stack, FAILURE_FRAMES) : 0);
    if (!*failure->source)
        return lines;
    uint32_t number = trace_frame(trace, failure->place)->line;
    g_autofree char *source = text_line(failure->source, LINE_WIDTH);
    terminal_print("%*s |\n%2u | %s\n", snprintf(NULL, 0, "%2u", number), "", number, source);
    return lines + 2;
}

static size_t print_inbox(const struct trace *trace, const struct trace_worker *worker) {
    if (!worker->letter_count &&
        !g_str_equal(trace_operation(trace, worker->pending.operation), "receive"))
        return 0;
    g_autoptr(GString) letters = g_string_new(worker->letter_count ? NULL : "empty");
    for (guint i = 0; i < worker->inbox->len; i++) {
        const struct trace_letter *letter = &g_array_index(worker->inbox, struct trace_letter, i);
        g_string_append_printf(letters, "%s%s from %s", i ? ", " : "", letter->type,
                               trace_worker_name(trace, letter->sender));
    }
    if (worker->letter_count > worker->inbox->len)
        g_string_append_printf(letters, " and %s more",
                               text_count(worker->letter_count - worker->inbox->len));
    g_autofree char *line = text_line(letters->str, LINE_WIDTH);
    terminal_print("      inbox: %s\n", line);
    return 1;
}

static size_t print_stuck_worker(const struct trace *trace, uint32_t serial) {
    const struct trace_worker *worker = trace_worker(trace, serial);
    g_autofree char *title = trace_worker_title(trace, serial);
    g_autofree char *step = trace_step_text(trace, &worker->pending);
    if (worker->idle)
        terminal_print("  %s is idle in %s", title, worker->state);
    else
        terminal_print("  %s %s %s", title,
                       worker->blocked ? "is blocked in" : "keeps running, now at", step);
    if (worker->awaited != NO_WORKER) {
        const char *holder = trace_worker_name(trace, worker->awaited);
        if (!g_str_equal(holder, trace_object(trace, worker->pending.object)))
            terminal_print(", held by %s%s", worker->awaited == (int32_t)serial ? "itself" : holder,
                           trace_worker(trace, worker->awaited)->finished ? ", which ended" : "");
    }
    terminal_print("\n");
    size_t lines = 1 + print_inbox(trace, worker);
    uint32_t place = trace_step_place(trace, &worker->pending);
    if (!place || worker->idle)
        return lines;
    print_frame(trace, "      at", place);
    return lines + 1 + print_callers(trace, worker->pending.stack, STUCK_FRAMES - 1);
}

// The workers that had not finished, those in a cycle first. `*cycle` is how many those are.
static GArray *stuck_workers(const struct trace *trace, guint *cycle) {
    GArray *serials = g_array_new(false, false, sizeof(int32_t));
    g_autofree bool *listed = g_new0(bool, trace->workers->len);
    for (int32_t serial = trace_find_cycle(trace); serial != NO_WORKER && !listed[serial];
         serial = trace_worker(trace, serial)->awaited) {
        listed[serial] = true;
        g_array_append_val(serials, serial);
    }
    *cycle = serials->len;
    for (guint serial = 0; serial < trace->workers->len; serial++) {
        const struct trace_worker *worker = trace_worker(trace, serial);
        // An idle state machine is not stuck, but a message that it defers may be why another is.
        if (!listed[serial] && !worker->finished && (!worker->idle || worker->letter_count))
            g_array_append_val(serials, serial);
    }
    return serials;
}

static size_t print_stuck(const struct trace *trace) {
    guint cycle, shown = 0;
    g_autoptr(GArray) serials = stuck_workers(trace, &cycle);
    size_t lines = 1;
    terminal_print("\n");
    if (cycle) {
        g_autoptr(GString) names = g_string_new(NULL);
        for (guint i = 0; i <= cycle; i++)
            g_string_append_printf(
                names, "%s%s", i ? " -> " : "",
                trace_worker_name(trace, g_array_index(serials, int32_t, i % cycle)));
        g_autofree char *line = text_line(names->str, LINE_WIDTH);
        terminal_print("  cycle: %s\n", line);
        lines++;
    }
    while (shown < serials->len && lines < STUCK_HEIGHT)
        lines += print_stuck_worker(trace, g_array_index(serials, int32_t, shown++));
    if (shown == serials->len)
        return lines;
    terminal_print("  ... and %s more\n", text_count(serials->len - shown));
    return lines + 1;
}

// The last lines of the run's output.
static GPtrArray *output_tail(const struct trace *trace, bool *whole) {
    size_t length;
    const char *bytes = g_bytes_get_data(trace->output, &length);
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_safe(safe, bytes, length, false);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(safe->str), "\n", -1);
    guint count = g_strv_length(lines);
    *whole = count <= OUTPUT_HEIGHT && length < OUTPUT_BYTES;
    GPtrArray *tail = g_ptr_array_new_with_free_func(g_free);
    for (guint i = count - MIN(count, OUTPUT_HEIGHT); i < count; i++)
        g_ptr_array_add(tail, text_line(lines[i], LINE_WIDTH));
    return tail;
}

void failure_print(const struct trace *trace, bool with_output) {
    const struct trace_failure *failure = &trace->failure;
    bool has_steps = trace->workers->len > 0;
    bool stuck = g_str_equal(failure->kind, "deadlock") || g_str_equal(failure->kind, "livelock");
    terminal_say(stdout, STYLE_ERROR, *trace->doubt ? "error (unconfirmed)" : "error", "%s",
                 failure->message);
    size_t lines = print_place(trace, !stuck);
    if (stuck && has_steps)
        lines += print_stuck(trace);

    bool whole;
    g_autoptr(GPtrArray) output = output_tail(trace, &whole);
    guint output_lines = with_output ? output->len : 0;
    int room = BODY_HEIGHT - (int)(lines + output_lines);
    if (has_steps)
        steps_print(trace, CLAMP(room, LEAST_STEPS, MOST_STEPS));
    if (output_lines)
        terminal_print("\n%s:\n", whole ? "output" : "end of output");
    for (guint i = 0; i < output_lines; i++)
        terminal_print("  | %s\n", (const char *)output->pdata[i]);
    terminal_print("\n");
}

void failure_print_origin(const struct trace *trace, const char *path) {
    terminal_print("found in schedule %s (%s, seed %" PRIu64 ")", text_count(trace->schedule),
                   trace->strategy, trace->seed);
    uint64_t preemptions = trace_preemptions(trace);
    if (*trace->doubt) {
        terminal_print("\n");
        terminal_say(stdout, STYLE_WARNING, "unconfirmed", "%s", trace->doubt);
    } else {
        terminal_print("%s %s preemption%s, confirmed by replay\n",
                       trace->shrunk_from.choices ? ", shrunk to" : " with",
                       text_count(preemptions), text_plural(preemptions));
    }
    if (!path)
        return;
    g_autofree char *operand = g_strconcat(*path == '-' ? "./" : "", path, NULL);
    g_autofree char *command = text_command((const char *[]){"heddle", "replay", operand, NULL});
    terminal_say(stdout, STYLE_PLAIN, "replay", "%s        (add --gdb to debug)", command);
}
