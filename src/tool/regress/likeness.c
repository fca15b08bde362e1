#include "tool/regress/likeness.h"

static bool is_same_build(const struct trace *a, const struct trace *b) {
    return *a->build_id && g_str_equal(a->build_id, b->build_id);
}

static void add_place(GHashTable *places, const struct trace *trace, uint32_t place,
                      const char *what, bool exact) {
    const struct frame *frame = trace_frame(trace, place);
    uint64_t position = frame->line ? frame->line : frame->offset;
    g_hash_table_add(places, g_strdup_printf("%s\n%s\n%s\n%" G_GUINT64_FORMAT, what, frame->file,
                                             frame->function, exact ? position : 0));
}

static void add_step(GHashTable *places, const struct trace *trace, const struct trace_step *step,
                     bool exact) {
    add_place(places, trace, trace_step_place(trace, step), trace_operation(trace, step->operation),
              exact);
}

// Both sides of a race, in either order; or all that are stuck; or else the one that failed.
static GHashTable *list_places(const struct trace *trace, bool exact) {
    const struct trace_failure *failure = &trace->failure;
    GHashTable *places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < trace->witnesses->len; i++) {
        const struct trace_step *step = &trace_witness(trace, i)->step;
        add_place(places, trace, trace_step_place(trace, step), trace_object(trace, step->object),
                  exact);
    }
    bool is_stuck = g_str_equal(failure->kind, "deadlock");
    for (guint i = 0; is_stuck && i < trace->workers->len; i++)
        if (trace_worker(trace, i)->blocked)
            add_step(places, trace, &trace_worker(trace, i)->pending, exact);
    // A message may show values that differ from run to run, so the line of source is preferred.
    if (!g_hash_table_size(places))
        add_place(places, trace, failure->place,
                  *failure->source ? failure->source : failure->message, exact);
    return places;
}

static gboolean is_missing(void *place, G_GNUC_UNUSED void *value, void *places) {
    return !g_hash_table_contains(places, place);
}

bool likeness_of_failures(const struct trace *a, const struct trace *b) {
    if (!g_str_equal(a->failure.kind, b->failure.kind) || a->failure.status != b->failure.status ||
        !g_str_equal(a->failure.test, b->failure.test) || !g_bytes_equal(a->input, b->input))
        return false;
    g_autoptr(GHashTable) first = list_places(a, is_same_build(a, b));
    g_autoptr(GHashTable) second = list_places(b, is_same_build(a, b));
    return g_hash_table_size(first) == g_hash_table_size(second) &&
           !g_hash_table_find(first, is_missing, second);
}

bool likeness_of_runs(const struct trace *a, const struct trace *b) {
    bool is_same =
        is_same_build(a, b) && g_str_equal(a->doubt, b->doubt) && a->events->len == b->events->len;
    for (guint i = 0; is_same && i < a->events->len; i++)
        is_same = trace_event(a, i)->choice == trace_event(b, i)->choice;
    return is_same;
}
