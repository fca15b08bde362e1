#include "tool/report/conflict.h"

#include "tool/base/text.h"
#include "tool/report/stacks.h"

// "write hits (4 bytes) by 1.2 count, holding lock".
static void add_witness(struct sheet *sheet, const struct trace *trace,
                        const struct trace_witness *witness) {
    g_autofree char *step = trace_step_text(trace, &witness->step);
    g_autofree char *title = trace_worker_title(trace, witness->worker);
    sheet_add(sheet, STYLE_NONE, "%s", step);
    if (witness->size)
        sheet_add(sheet, STYLE_NONE, " (%s byte%s)", text_count(witness->size),
                  text_plural(witness->size));
    sheet_add(sheet, STYLE_NONE, " by %s, holding %s", title, witness->locks->len ? "" : "no lock");
    for (guint i = 0; i < witness->locks->len; i++)
        sheet_add(sheet, STYLE_NONE, "%s%s", i ? ", " : "",
                  trace_object(trace, g_array_index(witness->locks, uint32_t, i)));
    sheet_end_line(sheet);
    stacks_add_line(sheet, trace, witness->step.stack);
}

void conflict_add(struct sheet *sheet, const struct trace *trace) {
    for (guint i = 0; i < trace->witnesses->len; i++) {
        if (i == 0)
            sheet_end_line(sheet);
        sheet_add(sheet, STYLE_NONE, i ? "  earlier: " : "  ");
        add_witness(sheet, trace, trace_witness(trace, i));
    }
}
