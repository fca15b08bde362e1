#include "tool/report/steps.h"

#include "tool/base/text.h"
#include "tool/report/terminal.h"

#include <inttypes.h>

enum { CELL_WIDTH = 56, PLACE_WIDTH = 30, GAP = 2 };

struct row {
    uint32_t number; // counted from 1, or 0 if the row is a remark
    uint32_t worker;
    uint32_t repeats;
    char *text, *place;
};

struct layout {
    GArray *workers; // of uint32_t, in the order of their columns
    size_t number_width, name_width, cell_width, place_width;
    bool columns;
};

static bool is_step(const struct trace_event *event) {
    return choice_kind(event->choice) == CHOICE_WORKER;
}

// A start or resume only says that a worker ran, which a step of its own next to it says too.
static bool is_implied(const struct trace *trace, uint32_t index) {
    const struct trace_event *event = trace_event(trace, index);
    const char *name = trace_operation(trace, event->step.operation);
    if (event->states || (!g_str_equal(name, "resume") && !g_str_equal(name, "start")))
        return false;
    uint32_t next =
        index + 1 < trace->events->len ? event[1].worker : (uint32_t)trace->failure.worker;
    return next == event->worker || (index > 0 && event[-1].worker == event->worker);
}

// NULL for an event that is not worth a row.
static char *event_text(const struct trace *trace, uint32_t index) {
    const struct trace_event *event = trace_event(trace, index);
    uint32_t value = choice_value(event->choice);
    if (choice_kind(event->choice) == CHOICE_SPURIOUS && value)
        return g_strdup("(spurious event)");
    if (choice_kind(event->choice) == CHOICE_DATA)
        return g_strdup_printf("choose: %u", value);
    if (!is_step(event) || is_implied(trace, index))
        return NULL;
    g_autofree char *step = trace_step_text(trace, &event->step);
    if (event->states)
        return g_strconcat(step, " -> ", trace_label(trace, event->states), NULL);
    if (event->flags & EVENT_TIMED_OUT)
        return g_strconcat(step, ": timed out", NULL);
    if (event->flags & EVENT_HAS_VALUE)
        return g_strdup_printf("%s: %" PRId64, step, (int64_t)event->value);
    return g_steal_pointer(&step);
}

static void clear_row(void *element) {
    struct row *row = element;
    g_free(row->text);
    g_free(row->place);
}

// Puts a row before the others, or folds it into the first if it says the same.
static void prepend_row(GArray *rows, const struct trace *trace, struct row row, const char *text,
                        uint32_t place) {
    g_autofree char *position = place ? frame_position(trace_frame(trace, place)) : g_strdup("");
    row.text = text_line(text, CELL_WIDTH);
    row.place = text_line(position, PLACE_WIDTH);
    row.repeats = 1;
    struct row *first = rows->len ? &g_array_index(rows, struct row, 0) : NULL;
    if (first && first->worker == row.worker && g_str_equal(first->text, row.text) &&
        g_str_equal(first->place, row.place)) {
        row.repeats += first->repeats;
        g_array_remove_index(rows, 0);
    }
    g_array_prepend_val(rows, row);
}

static void prepend_preemption(GArray *rows, const struct trace *trace, uint32_t index) {
    uint32_t before = index;
    while (before > 0 && !is_step(trace_event(trace, --before)))
        continue;
    struct row row = {.worker = trace_event(trace, before)->worker};
    prepend_row(rows, trace, row, "-- preempted --", 0);
}

static GArray *collect_rows(const struct trace *trace, size_t height, uint32_t *omitted) {
    GArray *rows = g_array_new(false, false, sizeof(struct row));
    g_array_set_clear_func(rows, clear_row);
    uint32_t index = trace->events->len;
    if (trace->failure.worker != NO_WORKER)
        prepend_row(rows, trace, (struct row){.worker = trace->failure.worker}, "** fails **",
                    trace->failure.place);
    while (index > 0 && rows->len + 1 < height) {
        const struct trace_event *event = trace_event(trace, --index);
        g_autofree char *text = event_text(trace, index);
        struct row row = {.number = index + 1, .worker = event->worker};
        if (text)
            prepend_row(rows, trace, row, text, trace_step_place(trace, &event->step));
        if (event->flags & EVENT_PREEMPTS)
            prepend_preemption(rows, trace, index);
    }
    *omitted = index;
    for (guint i = 0; i < rows->len; i++) {
        struct row *row = &g_array_index(rows, struct row, i);
        g_autofree char *text = row->text;
        row->text = row->repeats > 1
                        ? g_strdup_printf("%s (%s times)", text, text_count(row->repeats))
                        : g_steal_pointer(&text);
    }
    return rows;
}

static size_t width_of(const char *text) {
    return g_utf8_strlen(text, -1);
}

static size_t column_of(const struct layout *layout, uint32_t worker) {
    size_t column = 0;
    while (column < layout->workers->len &&
           g_array_index(layout->workers, uint32_t, column) < worker)
        column++;
    return column;
}

static char *heading(const struct trace *trace, uint32_t worker) {
    g_autofree char *text = trace_worker_title(trace, worker);
    return text_line(text, CELL_WIDTH);
}

static struct layout lay_out(const struct trace *trace, const GArray *rows) {
    struct layout layout = {.workers = g_array_new(false, false, sizeof(uint32_t))};
    layout.number_width = snprintf(NULL, 0, "%u", trace->events->len) + GAP;
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        size_t column = column_of(&layout, row->worker);
        if (column == layout.workers->len ||
            g_array_index(layout.workers, uint32_t, column) != row->worker)
            g_array_insert_val(layout.workers, column, row->worker);
        g_autofree char *title = heading(trace, row->worker);
        layout.name_width = MAX(layout.name_width, width_of(title));
        layout.cell_width = MAX(layout.cell_width, width_of(row->text));
        layout.place_width = MAX(layout.place_width, width_of(row->place));
    }
    size_t column_width = MAX(layout.cell_width, layout.name_width);
    layout.columns = layout.number_width + GAP + layout.workers->len * (column_width + GAP) +
                         layout.place_width <=
                     terminal_width(stdout);
    if (layout.columns)
        layout.cell_width = column_width;
    return layout;
}

static void append_cell(GString *line, const char *text, size_t width) {
    g_string_append_printf(line, "%s%*s", text, (int)(width + GAP - width_of(text)), "");
}

static void print_headings(const struct trace *trace, const struct layout *layout) {
    g_autoptr(GString) line = g_string_new(NULL);
    append_cell(line, "", layout->number_width);
    for (guint i = 0; i < layout->workers->len; i++) {
        g_autofree char *title = heading(trace, g_array_index(layout->workers, uint32_t, i));
        append_cell(line, title, layout->cell_width);
    }
    terminal_print("%s\n", g_strchomp(line->str));
}

static void print_row(const struct trace *trace, const struct layout *layout,
                      const struct row *row) {
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%*.0u%*s", (int)layout->number_width, row->number, GAP, "");
    if (layout->columns) {
        size_t own = column_of(layout, row->worker);
        for (size_t column = 0; column < layout->workers->len; column++)
            append_cell(line, column == own ? row->text : "", layout->cell_width);
    } else {
        g_autofree char *title = heading(trace, row->worker);
        append_cell(line, title, layout->name_width);
        append_cell(line, row->text, layout->cell_width);
    }
    terminal_print("%s\n", g_strchomp(g_string_append(line, row->place)->str));
}

void steps_print(const struct trace *trace, size_t height) {
    uint32_t omitted;
    g_autoptr(GArray) rows = collect_rows(trace, height, &omitted);
    if (!rows->len)
        return;
    struct layout layout = lay_out(trace, rows);
    terminal_print("\n");
    if (layout.columns)
        print_headings(trace, &layout);
    if (omitted)
        terminal_print("%*s  (%s earlier step%s)\n", (int)layout.number_width, "...",
                       text_count(omitted), text_plural(omitted));
    for (guint i = 0; i < rows->len; i++)
        print_row(trace, &layout, &g_array_index(rows, struct row, i));
    g_array_unref(layout.workers);
}
