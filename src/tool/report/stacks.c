#include "tool/report/stacks.h"

// The stack's place, and those of its callers that are as well known, described.
static GPtrArray *describe(const struct trace *trace, uint32_t stack) {
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    const GArray *frames = trace_stack(trace, stack);
    int relevance = frame_relevance(trace_frame(trace, trace_stack_place(trace, stack)));
    for (guint i = 0, calls; i < frames->len && (relevance || !places->len); i += calls) {
        const uint32_t *index = &g_array_index(frames, uint32_t, i);
        for (calls = 1; i + calls < frames->len && index[calls] == *index;)
            calls++;
        if (frame_relevance(trace_frame(trace, *index)) != relevance)
            continue;
        g_autofree char *place = frame_describe(trace_frame(trace, *index));
        g_ptr_array_add(places, g_strconcat(place, calls > 1 ? " (recursively)" : "", NULL));
    }
    return places;
}

void stacks_add_callers(struct sheet *sheet, const struct trace *trace, uint32_t stack,
                        size_t limit) {
    g_autoptr(GPtrArray) places = describe(trace, stack);
    for (guint i = 1; i < places->len && i <= limit; i++)
        sheet_line(sheet, "      from %s", (char *)places->pdata[i]);
}

void stacks_add_line(struct sheet *sheet, const struct trace *trace, uint32_t stack) {
    g_autoptr(GPtrArray) places = describe(trace, stack);
    if (!places->len)
        return;
    size_t width = sheet_add(sheet, STYLE_NONE, "      at %s", (char *)places->pdata[0]);
    for (guint i = 1; i < places->len; i++) {
        bool fits = width + strlen(", from ") + strlen(places->pdata[i]) <= sheet->width;
        if (!fits && i > 1)
            break;
        if (!fits)
            sheet_end_line(sheet);
        width += sheet_add(sheet, STYLE_NONE, "%s %s", fits ? ", from" : "      from",
                           (char *)places->pdata[i]);
    }
    sheet_end_line(sheet);
}

bool stacks_have_lines(const struct trace *trace) {
    for (guint i = 0; i < trace->stacks->len; i++) {
        const struct frame *place = trace_frame(trace, trace_stack_place(trace, i));
        if (!place->system && *place->file)
            return true;
    }
    return false;
}
