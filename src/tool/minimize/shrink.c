#include "tool/minimize/shrink.h"

#include "tool/minimize/switches.h"
#include "tool/trace/store.h"

// Effort decides when to stop, so that a seed gives the same result anywhere. The time is for
// programs that do much between their steps.
enum { EFFORT = 8000000, LEAST_RUNS = 8 };
static const double SECONDS = 1, LEAST_SECONDS = 0.25;

// Returns false if the user has interrupted.
static bool shrink(struct target *target, const struct lab_settings *settings, double seconds,
                   struct finding *finding) {
    SCOPED(lab) lab = lab_open(target, finding->trace, settings, NULL);
    if (!lab)
        return true;
    lab_limit(lab, EFFORT, seconds);
    SCOPED(trace)
    shrunk = lab_repeat(lab, NULL) && switches_shrink(lab) ? lab_conclude(lab, NULL) : NULL;
    if (shrunk && (!finding->path || trace_replace(shrunk, finding->path, NULL))) {
        trace_free(finding->trace);
        finding->trace = g_steal_pointer(&shrunk);
    }
    return !lab->interrupted;
}

void shrink_findings(struct target *target, const struct plan *plan, bool has_effects,
                     struct summary *summary) {
    struct lab_settings settings = {
        .plan = *plan, .lookahead = DEFAULT_LOOKAHEAD, .has_effects = has_effects};
    double seconds = MAX(SECONDS / MAX(summary->findings->len, 1), LEAST_SECONDS);
    for (guint i = 0; i < summary->findings->len; i++) {
        struct finding *finding = &g_array_index(summary->findings, struct finding, i);
        bool is_worthwhile = !*finding->trace->doubt && finding->trace->events->len > 1 &&
                             finding->trace->events->len < EFFORT / LEAST_RUNS;
        if (is_worthwhile && !shrink(target, &settings, seconds, finding))
            break;
    }
}
