#include "tool/report/steps.h"

#include "tool/base/text.h"
#include "tool/report/fold.h"
#include "tool/report/wording.h"

// A row has text for one worker only, so a cell may run on under the columns to its right.
enum { GAP = 2, WIDEST_CELL = 60, NARROWEST_CELL = 16, WIDEST_TITLE = 24, WIDEST_FUNCTION = 28 };
enum { WIDEST_STRIDE = 30, NARROWEST_STRIDE = 8, HEADING_HEIGHT = 2 };

// "shop.c:12 buy", then ":12 buy" and ":12" under a heading that names the file.
enum place_form { PLACE_FULL, PLACE_FUNCTION, PLACE_LINE, PLACE_FORMS };

struct line {
    const struct row *row;
    uint32_t column;
    char *text;
    char *places[PLACE_FORMS];
};

struct table {
    const struct timeline *timeline;
    GArray *lines;
    GArray *workers;  // of uint32_t, by column
    const char *file; // that most places are in
    size_t number_width, name_width;

    enum place_form form;
    size_t stride; // from one column to the next, or 0 for a list
    size_t cells_width;
};

#define line_at(table, index) (&g_array_index((table)->lines, struct line, index))

static size_t width_of(const char *text) {
    return g_utf8_strlen(text, -1);
}

static char *word_row(const struct timeline *timeline, const struct row *row) {
    if (!row->first)
        return g_strdup_printf("(%s %sstep%s)", text_count(row->count),
                               row->repeats ? "repeated " : "", text_plural(row->count));
    g_autofree char *text = wording_act(timeline, row->first);
    const char *last = trace_object(timeline->trace, row->last->step->object);
    if (row->first->kind == ACT_FAILS)
        return g_strdup_printf("** %s **", text);
    if (!row->first->number)
        return g_strdup_printf("-- %s --", text);
    if (row->first->step->object != row->last->step->object)
        return row->count == 2 ? g_strdup_printf("%s, %s", text, last)
                               : g_strdup_printf("%s ... %s", text, last);
    if (row->count > 1)
        return g_strdup_printf("%s (%s times)", text, text_count(row->count));
    return g_steal_pointer(&text);
}

static const struct frame *frame_of(const struct table *table, const struct row *row) {
    bool has_place = row->first && (row->first->number || row->first->operation != OP_RESUME);
    uint32_t place = has_place ? timeline_place(table->timeline, row->first) : 0;
    return place ? trace_frame(table->timeline->trace, place) : NULL;
}

static const char *commonest_file(const struct table *table, const GArray *rows) {
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    const char *commonest = "";
    for (guint i = 0, most = 0; i < rows->len; i++) {
        const struct frame *frame = frame_of(table, &g_array_index(rows, struct row, i));
        if (!frame || !*frame->file)
            continue;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, frame->file)) + 1;
        g_hash_table_insert(counts, (void *)frame->file, GUINT_TO_POINTER(count));
        commonest = count > most ? frame->file : commonest;
        most = MAX(most, count);
    }
    return commonest;
}

static char *word_place(const struct table *table, const struct frame *frame,
                        enum place_form form) {
    if (!frame)
        return g_strdup("");
    bool is_short = form != PLACE_FULL && *frame->file && frame->file == table->file;
    g_autofree char *position =
        is_short ? g_strdup_printf(":%u", frame->line) : frame_position(frame);
    g_autofree char *function =
        text_line(form == PLACE_LINE ? "" : frame->function, WIDEST_FUNCTION);
    g_autofree char *place = g_strconcat(position, *function ? " " : "", function, NULL);
    return text_line(place, WIDEST_CELL);
}

static void clear_line(void *element) {
    struct line *line = element;
    g_free(line->text);
    for (int form = 0; form < PLACE_FORMS; form++)
        g_free(line->places[form]);
}

static uint32_t column_of(const GArray *workers, uint32_t worker) {
    uint32_t column = 0;
    while (column < workers->len && g_array_index(workers, uint32_t, column) < worker)
        column++;
    return column;
}

static void fill(struct table *table, const GArray *rows) {
    table->file = commonest_file(table, rows);
    table->number_width = strlen("...");
    for (guint i = 0; i < rows->len; i++) {
        const struct act *act = g_array_index(rows, struct row, i).first;
        if (!act)
            continue;
        uint32_t column = column_of(table->workers, act->worker);
        if (column == table->workers->len ||
            g_array_index(table->workers, uint32_t, column) != act->worker)
            g_array_insert_val(table->workers, column, act->worker);
        table->number_width = MAX(table->number_width, strlen(text_count(act->number)));
        table->name_width =
            MAX(table->name_width, strlen(trace_worker_name(table->timeline->trace, act->worker)));
    }
    for (guint i = 0; i < rows->len; i++) {
        struct line line = {.row = &g_array_index(rows, struct row, i)};
        g_autofree char *text = word_row(table->timeline, line.row);
        line.text = text_line(text, WIDEST_CELL);
        line.column = line.row->first ? column_of(table->workers, line.row->first->worker) : 0;
        for (int form = 0; form < PLACE_FORMS; form++)
            line.places[form] = word_place(table, frame_of(table, line.row), form);
        g_array_append_val(table->lines, line);
    }
}

static char *title_of(const struct table *table, uint32_t column) {
    const struct trace *trace = table->timeline->trace;
    uint32_t worker = g_array_index(table->workers, uint32_t, column);
    g_autofree char *title = trace_worker_title(trace, worker);
    bool is_last = column + 1 == table->workers->len;
    size_t room = table->stride && !is_last ? table->stride - GAP : WIDEST_TITLE;
    // A few letters of a function's name would say nothing.
    if (width_of(title) > room && room < table->name_width + strlen(" some..."))
        return g_strdup(trace_worker_name(trace, worker));
    return text_line(title, room);
}

static char *file_heading(const struct table *table) {
    g_autofree char *name = g_path_get_basename(table->file);
    return text_line(table->form == PLACE_FULL || !*table->file ? "" : name, WIDEST_CELL);
}

// Sets `cells_width`, and returns the width of the rest.
static size_t measure(struct table *table) {
    g_autofree char *title = title_of(table, table->workers->len - 1);
    size_t places = 0;
    table->cells_width =
        table->stride ? (table->workers->len - 1) * table->stride + width_of(title) : 0;
    g_autofree char *file = file_heading(table);
    for (guint i = 0; i < table->lines->len; i++) {
        const struct line *line = line_at(table, i);
        size_t indent = table->stride ? line->column * table->stride : table->name_width + GAP;
        table->cells_width = MAX(table->cells_width, indent + width_of(line->text));
        places = MAX(places, MAX(width_of(line->places[table->form]), width_of(file)));
    }
    return table->number_width + 2 * GAP + places;
}

static bool fits(struct table *table, size_t width, size_t widest, size_t narrowest) {
    for (table->form = 0; table->form < PLACE_FORMS; table->form++)
        for (table->stride = widest + 1; table->stride-- > narrowest;) {
            size_t rest = measure(table);
            if (rest + table->cells_width <= width)
                return true;
        }
    return false;
}

static void lay_out(struct table *table, size_t width) {
    size_t titles = 0, cells = 0;
    for (guint i = 0; i < table->workers->len; i++) {
        g_autofree char *title = title_of(table, i);
        titles = MAX(titles, width_of(title) + GAP);
    }
    for (guint i = 0; i < table->lines->len; i++)
        if (line_at(table, i)->row->first && line_at(table, i)->row->first->number)
            cells = MAX(cells, width_of(line_at(table, i)->text) + GAP);
    size_t narrowest = MAX(NARROWEST_STRIDE, table->name_width + GAP);
    titles = MAX(titles, narrowest);
    if (fits(table, width, MAX(titles, MIN(cells, WIDEST_STRIDE)), titles) ||
        fits(table, width, titles, narrowest) || fits(table, width, 0, 0))
        return;
    table->form = PLACE_LINE;
    table->stride = 0;
    size_t rest = measure(table);
    table->cells_width = MAX(width - MIN(width, rest), table->name_width + GAP + NARROWEST_CELL);
}

static void pad(struct sheet *sheet, size_t *position, size_t to) {
    if (to > *position)
        *position += sheet_add(sheet, STYLE_NONE, "%*s", (int)(to - *position), "");
}

static void add_headings(struct sheet *sheet, const struct table *table) {
    g_autofree char *file = file_heading(table);
    if (!table->stride && !*file)
        return;
    size_t position = 0, margin = table->number_width + GAP;
    for (guint i = 0; table->stride && i < table->workers->len; i++) {
        g_autofree char *title = title_of(table, i);
        pad(sheet, &position, margin + i * table->stride);
        position += sheet_add(sheet, STYLE_PLAIN, "%s", title);
    }
    pad(sheet, &position, margin + table->cells_width + GAP);
    sheet_add(sheet, STYLE_FAINT, "%s", file);
    sheet_end_line(sheet);
}

static enum style style_of(const struct act *act) {
    if (!act || act->kind == ACT_BLOCKED)
        return STYLE_FAINT;
    return act->kind == ACT_FAILS       ? STYLE_ERROR
           : act->kind == ACT_PREEMPTED ? STYLE_WARNING
                                        : STYLE_NONE;
}

static void add_line(struct sheet *sheet, const struct table *table, const struct line *line) {
    const struct act *act = line->row->first;
    const char *number = text_count(act ? act->number : 0);
    size_t margin = table->number_width + GAP;
    size_t position = sheet_add(sheet, STYLE_FAINT, "%*s", (int)table->number_width,
                                !act          ? "..."
                                : act->number ? number
                                              : "");
    pad(sheet, &position, margin + line->column * table->stride);
    if (act && !table->stride) {
        position += sheet_add(sheet, STYLE_PLAIN, "%s",
                              trace_worker_name(table->timeline->trace, act->worker));
        pad(sheet, &position, margin + table->name_width + GAP);
    }
    g_autofree char *text = text_line(line->text, margin + table->cells_width - position);
    position += sheet_add(sheet, style_of(act), "%s", text);
    pad(sheet, &position, margin + table->cells_width + GAP);
    sheet_add(sheet, STYLE_FAINT, "%s", line->places[table->form]);
    sheet_end_line(sheet);
}

void steps_add(struct sheet *sheet, const struct timeline *timeline, size_t height) {
    if (timeline->acts->len < 2)
        return;
    g_autoptr(GArray) rows =
        fold_timeline(timeline, height - HEADING_HEIGHT - (timeline->skipped > 0));
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(struct line));
    g_autoptr(GArray) workers = g_array_new(false, false, sizeof(uint32_t));
    g_array_set_clear_func(lines, clear_line);
    struct table table = {.timeline = timeline, .lines = lines, .workers = workers};
    fill(&table, rows);
    if (!workers->len)
        return;
    lay_out(&table, sheet->width);
    sheet_end_line(sheet);
    add_headings(sheet, &table);
    if (timeline->skipped > timeline->trace->failure.first_event)
        sheet_line(sheet, "%*s  (the start of a long run, not counted)", (int)table.number_width,
                   "...");
    for (guint i = 0; i < lines->len; i++)
        add_line(sheet, &table, line_at(&table, i));
}
