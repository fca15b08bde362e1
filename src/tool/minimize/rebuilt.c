#include "tool/minimize/rebuilt.h"

#include "tool/base/names.h"

enum { NEARBY_RUNS = 2000, NEARBY_RUNS_WITH_EFFECTS = 30, NEARBY_EFFORT = 4000000 };

static const double NEARBY_SECONDS = 1;

static struct schedule *follow(struct lab *lab, const struct schedule *script, enum fit *fit,
                               GError **error) {
    struct question question = {.method = METHOD_RECORD,
                                .goal = GOAL_ANY_ENDING,
                                .runs = 1,
                                .max_steps = MAX_BEATS,
                                .bound = NO_BOUND,
                                .unmarked = true};
    SCOPED(schedule) run = lab_try(lab, script, script->beats, question);
    *fit = FIT_EXACT;
    if (run && run->ending == ENDING_DIVERGED) {
        schedule_unref(run);
        question.method = METHOD_GUIDED;
        run = lab_try(lab, script, script->beats, question);
        *fit = FIT_GUIDED;
    }
    if (!run)
        error_record(error, "the replay did not end: %s", lab->trouble->message);
    return g_steal_pointer(&run);
}

bool rebuilt_search(struct target *target, const struct trace *trace,
                    const struct lab_settings *settings, struct rebuilt *found, GError **error) {
    SCOPED(lab) lab = lab_open(target, trace, settings, error);
    if (!lab)
        return false;
    g_autoptr(GArray) pins = schedule_pins_from_trace(trace);
    lab_pin(lab, (const struct pin *)pins->data, pins->len);
    SCOPED(schedule) script = schedule_from_trace(trace);
    SCOPED(schedule) run = follow(lab, script, &found->fit, error);
    if (!run)
        return false;
    uint64_t runs = lab->runs;
    SCOPED(schedule) nearby = NULL;
    if (run->ending == ENDING_PASSED) {
        lab_allow_like(lab, run);
        lab_limit(lab, NEARBY_EFFORT, NEARBY_SECONDS);
        nearby = lab_try(
            lab, script, script->beats,
            (struct question){.method = METHOD_NEARBY,
                              .goal = GOAL_SAME_KIND,
                              .kind = names_find_failure(trace->failure.kind),
                              .runs = lab_has_effects(lab) ? NEARBY_RUNS_WITH_EFFECTS : NEARBY_RUNS,
                              .bound = NO_BOUND,
                              .unmarked = true});
    }
    found->fit = nearby ? FIT_NEARBY : found->fit;
    found->choices = g_array_ref((nearby ? nearby : run)->choices);
    found->nearby_runs = lab->runs - runs;
    return !lab->interrupted || error_set(error, "the replay was interrupted");
}

static const char *failing_function(const struct trace *trace) {
    return trace_frame(trace, trace->failure.place)->function;
}

bool rebuilt_fails_alike(const struct trace *before, const struct trace *after) {
    const struct trace_failure *old = &before->failure, *new = &after->failure;
    if (!g_str_equal(old->kind, new->kind) || old->status != new->status)
        return false;
    bool says_the_same = g_str_equal(old->message, new->message);
    // An assertion's message may show values, and its line may have moved, but not both at once.
    if (g_str_equal(old->kind, "assertion"))
        return says_the_same || (*old->source && g_str_equal(old->source, new->source));
    return says_the_same || g_str_equal(failing_function(before), failing_function(after));
}

static GHashTable *own_functions(const struct trace *trace) {
    GHashTable *functions = g_hash_table_new(NULL, NULL); // the names are interned
    for (guint i = 0; i < trace->frames->len; i++) {
        const struct frame *frame = trace_frame(trace, i);
        if (*frame->file && !frame->system && !g_str_equal(frame->function, "main"))
            g_hash_table_add(functions, (void *)frame->function);
    }
    return functions;
}

static gboolean is_in(void *function, G_GNUC_UNUSED void *value, void *functions) {
    return g_hash_table_contains(functions, function);
}

bool rebuilt_is_unrelated(const struct trace *before, const struct trace *after) {
    g_autoptr(GHashTable) old = own_functions(before), new = own_functions(after);
    return g_hash_table_size(old) && g_hash_table_size(new) && !g_hash_table_find(old, is_in, new);
}
