#include "tool/report/conflict.h"

#include "tool/base/text.h"
#include "tool/report/stacks.h"

// "step 7: write hits (4 bytes) by 1.2 count, holding lock".
static void add_witness(struct sheet *sheet, const struct timeline *timeline,
                        const struct trace_witness *witness) {
    const struct trace *trace = timeline->trace;
    const struct act *act = timeline_find_witness(timeline, witness);
    struct trace_step whole = witness->step;
    whole.object = act ? act->step->object : whole.object;
    g_autofree char *step = trace_step_text(trace, &whole);
    g_autofree char *title = trace_worker_title(trace, witness->worker);
    bool is_earlier = witness != trace_witness(trace, 0);
    sheet_add(sheet, STYLE_NONE, "  ");
    if (act)
        sheet_add(sheet, STYLE_NONE, "step %s%s ", text_count(act->number), is_earlier ? "," : ":");
    sheet_add(sheet, STYLE_NONE, "%s", is_earlier ? "earlier: " : "");
    sheet_add(sheet, STYLE_PLAIN, "%s", step);
    if (witness->size && timeline->operations[whole.operation] != OP_FREE)
        sheet_add(sheet, STYLE_NONE, " (%s byte%s)", text_count(witness->size),
                  text_plural(witness->size));
    sheet_add(sheet, STYLE_NONE, " by %s, holding %s", title, witness->locks->len ? "" : "no lock");
    for (guint i = 0; i < witness->locks->len; i++)
        sheet_add(sheet, STYLE_NONE, "%s%s", i ? ", " : "",
                  trace_object(trace, g_array_index(witness->locks, uint32_t, i)));
    sheet_end_line(sheet);
    stacks_add_line(sheet, trace, witness->step.stack);
}

void conflict_add(struct sheet *sheet, const struct timeline *timeline) {
    const struct trace *trace = timeline->trace;
    if (trace->witnesses->len)
        sheet_end_line(sheet);
    for (guint i = 0; i < trace->witnesses->len; i++)
        add_witness(sheet, timeline, trace_witness(trace, i));
}
