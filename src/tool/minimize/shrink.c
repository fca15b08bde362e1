#include "tool/minimize/shrink.h"

#include "tool/minimize/switches.h"
#include "tool/trace/store.h"

// Effort decides when to stop, so that a seed gives the same result anywhere. The time is for
// programs that do much between their steps.
enum { EFFORT = 8000000, LEAST_RUNS = 8 };
enum { RUNS_WITH_EFFECTS = 100 }; // as each may add to a file, or do worse
static const double SECONDS = 1, LEAST_SECONDS = 0.25;

// Returns false if the user has interrupted.
static bool shrink(struct target *target, const struct lab_settings *settings, double seconds,
                   struct finding *finding) {
    SCOPED(lab) lab = lab_open(target, finding->trace, settings, NULL);
    if (!lab)
        return true;
    uint64_t few_runs = RUNS_WITH_EFFECTS * (FORK_EFFORT + (uint64_t)finding->trace->events->len);
    lab_limit(lab, EFFORT, seconds);
    bool repeats = lab_repeat(lab, NULL);
    if (lab_has_effects(lab))
        lab_limit(lab, MIN(few_runs, EFFORT), seconds);
    bool is_simpler = repeats && switches_shrink(lab);
    SCOPED(trace) shrunk = is_simpler ? lab_conclude(lab, NULL) : NULL;
    if (shrunk && (!finding->path || trace_replace(shrunk, finding->path, NULL))) {
        trace_free(finding->trace);
        finding->trace = g_steal_pointer(&shrunk);
    }
    return !lab->interrupted;
}

void shrink_findings(struct target *target, const struct plan *plan,
                     const struct search_result *result, struct summary *summary) {
    if (result->interrupted || result->counts.seconds > SECONDS * (double)result->counts.schedules)
        return;
    struct lab_settings settings = {
        .plan = *plan, .lookahead = DEFAULT_LOOKAHEAD, .has_effects = result->has_effects};
    double seconds = MAX(SECONDS / MAX(summary->findings->len, 1), LEAST_SECONDS);
    for (guint i = 0; i < summary->findings->len; i++) {
        struct finding *finding = &g_array_index(summary->findings, struct finding, i);
        bool is_worthwhile = !*finding->trace->doubt && finding->trace->events->len > 1 &&
                             finding->trace->events->len < EFFORT / LEAST_RUNS;
        if (is_worthwhile && !shrink(target, &settings, seconds, finding))
            break;
    }
}
