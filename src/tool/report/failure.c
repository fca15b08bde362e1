#include "tool/report/failure.h"

#include "tool/base/names.h"
#include "tool/base/text.h"
#include "tool/report/conflict.h"
#include "tool/report/stacks.h"
#include "tool/report/steps.h"
#include "tool/report/stuck.h"

#include <inttypes.h>

// In lines. Steps get the room that the other parts leave.
enum { BODY_HEIGHT = 44, LEAST_STEPS = 12, MOST_STEPS = 38 };
enum { MESSAGE_HEIGHT = 10, OUTPUT_HEIGHT = 6, SHOWN_CALLERS = 3, SHOWN_BLOCKS = 3 };

static GStrv split_lines(const char *bytes, size_t length) {
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_safe(safe, bytes, length, false);
    return g_strsplit(g_strchomp(safe->str), "\n", -1);
}

static void add_paragraph(struct sheet *sheet, const char *text) {
    g_auto(GStrv) lines = split_lines(text, strlen(text));
    guint count = g_strv_length(lines), shown = count > MESSAGE_HEIGHT ? MESSAGE_HEIGHT - 1 : count;
    for (guint i = 0; i < shown; i++)
        sheet_line(sheet, "    %s", lines[i]);
    if (shown < count)
        sheet_line(sheet, "    ... and %s more lines", text_count(count - shown));
}

static void add_source(struct sheet *sheet, const struct trace *trace) {
    uint32_t number = trace_frame(trace, trace->failure.place)->line;
    g_autoptr(GString) source = g_string_new(trace->failure.source);
    g_string_replace(source, "\t", "    ", 0);
    sheet_add(sheet, STYLE_FAINT, "%*s |", snprintf(NULL, 0, "%2u", number), "");
    sheet_end_line(sheet);
    sheet_add(sheet, STYLE_FAINT, "%2u |", number);
    sheet_line(sheet, " %s", source->str);
}

static void add_heading(struct sheet *sheet, const struct trace *trace) {
    const struct trace_failure *failure = &trace->failure;
    size_t first_line = strcspn(failure->message, "\n");
    sheet_add(sheet, STYLE_ERROR, *trace->doubt ? "error (unconfirmed):" : "error:");
    sheet_add(sheet, STYLE_PLAIN, " %.*s", (int)first_line, failure->message);
    if (*failure->test && !g_str_has_prefix(failure->message, "test '"))
        sheet_add(sheet, STYLE_PLAIN, " (in test '%s')", failure->test);
    sheet_end_line(sheet);
    if (failure->place) {
        g_autofree char *place = frame_describe(trace_frame(trace, failure->place));
        sheet_line(sheet, "  --> %s", place);
        if (!stuck_applies(trace) && !trace->witnesses->len)
            stacks_add_callers(sheet, trace, failure->stack, SHOWN_CALLERS);
    }
    if (*failure->source)
        add_source(sheet, trace);
    const char *detail =
        failure->message[first_line] ? failure->message + first_line + 1 : failure->detail;
    if (*detail) {
        sheet_end_line(sheet);
        add_paragraph(sheet, detail);
    }
}

static bool mentions(const struct sheet *sheet, const char *name) {
    for (const char *found = sheet->text->str; *name && (found = strstr(found, name)); found++)
        if (!g_ascii_isdigit(found[strlen(name)]))
            return true;
    return false;
}

// Says where the heap blocks that the sheet has named came from.
static void add_blocks(struct sheet *sheet, const struct trace *trace) {
    g_auto(scoped_sheet) legend = sheet_like(sheet);
    for (guint i = trace->blocks->len; i-- && legend.height < SHOWN_BLOCKS;) {
        const struct trace_block *block = &g_array_index(trace->blocks, struct trace_block, i);
        if (!mentions(sheet, block->name))
            continue;
        uint32_t place = trace_stack_place(trace, block->stack);
        g_autofree char *at = frame_describe(trace_frame(trace, place));
        sheet_line(&legend, "  %s is %s byte%s that %s allocated%s%s", block->name,
                   text_count(block->size), text_plural(block->size),
                   trace_worker_name(trace, block->worker), place ? " at " : "", place ? at : "");
    }
    if (legend.height)
        sheet_end_line(sheet);
    sheet_append(sheet, &legend);
}

static void add_output(struct sheet *sheet, const struct trace *trace) {
    size_t length;
    const char *bytes = g_bytes_get_data(trace->output, &length);
    g_auto(GStrv) lines = split_lines(bytes, length);
    guint count = g_strv_length(lines);
    if (!count)
        return;
    sheet_end_line(sheet);
    sheet_line(sheet,
               count <= OUTPUT_HEIGHT && length < OUTPUT_BYTES ? "output:" : "end of output:");
    for (guint i = count - MIN(count, OUTPUT_HEIGHT); i < count; i++) {
        sheet_add(sheet, STYLE_FAINT, "  |");
        sheet_line(sheet, " %s", lines[i]);
    }
}

static void add_help(struct sheet *sheet, const struct trace *trace) {
    const char *help = NULL, *kind = trace->failure.kind;
    bool turns_on_values = !g_str_equal(kind, "deadlock") && !g_str_equal(kind, "misuse");
    if (trace->workers->len && !stacks_have_lines(trace))
        help = "build with -g to see source lines and the names of objects";
    else if (trace->plain && trace_preemptions(trace) && turns_on_values)
        help = "a plain build shows only some changed values; `heddle cc` shows reads and writes";
    if (help)
        sheet_say(sheet, STYLE_PLAIN, "help", help);
}

void failure_add(struct sheet *sheet, const struct trace *trace, bool with_output) {
    SCOPED(timeline) timeline = timeline_new(trace);
    g_auto(scoped_sheet) ending = sheet_like(sheet);
    if (with_output && !*trace->failure.detail)
        add_output(&ending, trace);
    sheet_end_line(&ending);
    add_help(&ending, trace);

    add_heading(sheet, trace);
    conflict_add(sheet, timeline);
    if (stuck_applies(trace))
        stuck_add(sheet, timeline);
    size_t legend = trace->blocks->len ? MIN(trace->blocks->len, SHOWN_BLOCKS) + 1 : 0;
    int room = BODY_HEIGHT - (int)(sheet->height + legend + ending.height);
    steps_add(sheet, timeline, CLAMP(room, LEAST_STEPS, MOST_STEPS));
    add_blocks(sheet, trace);
    sheet_append(sheet, &ending);
}

void failure_print(const struct trace *trace, bool with_output) {
    g_auto(scoped_sheet) sheet = sheet_new(stdout);
    failure_add(&sheet, trace, with_output);
    fputs(sheet.text->str, stdout);
}

static bool has_operations_to_remove(const struct trace *trace) {
    for (guint i = 0; i < trace->operations->len && !trace->removals->len; i++) {
        enum operation operation = names_find_operation(trace_operation(trace, i));
        if (operation == OP_BEGIN || operation == OP_CALL)
            return true;
    }
    return false;
}

void failure_add_origin(struct sheet *sheet, const struct trace *trace, const char *path) {
    sheet_add(sheet, STYLE_NONE, "found in schedule %s (%s, seed %" PRIu64 ")",
              text_count(trace->schedule), trace->strategy, trace->seed);
    uint64_t preemptions = trace_preemptions(trace);
    if (*trace->doubt) {
        sheet_end_line(sheet);
        sheet_say(sheet, STYLE_WARNING, "unconfirmed", trace->doubt);
    } else {
        sheet_line(sheet, "%s %s preemption%s, confirmed by replay",
                   trace->shrunk_from.choices ? ", shrunk to" : " with", text_count(preemptions),
                   text_plural(preemptions));
    }
    if (!path)
        return;
    g_autofree char *operand = g_strconcat(*path == '-' ? "./" : "", path, NULL);
    g_autofree char *command = text_command((const char *[]){"heddle", "replay", operand, NULL});
    g_autofree char *advice = g_strconcat(command, "        (add --gdb to debug)", NULL);
    sheet_say(sheet, STYLE_PLAIN, "replay", advice);
    g_autofree char *minimize = text_command((const char *[]){"heddle", "minimize", operand, NULL});
    if (has_operations_to_remove(trace))
        sheet_say(sheet, STYLE_PLAIN, "shrink the test", minimize);
}

void failure_print_origin(const struct trace *trace, const char *path) {
    g_auto(scoped_sheet) sheet = sheet_new(stdout);
    failure_add_origin(&sheet, trace, path);
    fputs(sheet.text->str, stdout);
}
