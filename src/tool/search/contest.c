#include "tool/search/contest.h"

#include "tool/search/confirm.h"

static void accumulate(struct counts *total, const struct counts *counts) {
    total->schedules += counts->schedules;
    total->failing += counts->failing;
    total->cut += counts->cut;
    total->abandoned += counts->abandoned;
    total->steps += counts->steps;
    total->interleaved += counts->interleaved;
    total->forks += counts->forks;
    total->workers = MAX(total->workers, counts->workers);
    total->seconds += counts->seconds;
}

// Null if the contest cannot go on.
static struct search_result *run(struct contest *contest, struct search_request request) {
    struct summary *summary = contest->summary;
    request.progress = NULL;
    SCOPED(search_result) result = search_run(contest->target, &request, &summary->error);
    accumulate(&summary->counts, &result->counts);
    contest->request.progress(&summary->counts);
    for (guint i = 0; i < result->caveats->len; i++)
        if (!g_ptr_array_find_with_equal_func(summary->caveats, result->caveats->pdata[i],
                                              g_str_equal, NULL))
            summary_add_caveat(summary, "%s", (const char *)result->caveats->pdata[i]);
    contest->interrupted = result->interrupted;
    if (!summary->error && !summary->findings->len)
        confirm_failures(contest->target, &request, result, summary);
    return summary->error || contest->interrupted ? NULL : g_steal_pointer(&result);
}

static bool run_trial(struct contest *contest, struct standing *standing) {
    struct search_request request = contest->request;
    request.plan.seed += standing->trials;
    SCOPED(search_result) result = run(contest, request);
    if (!result)
        return false;
    standing->trials++;
    accumulate(&standing->total, &result->counts);
    if (result->suspects->len) {
        standing->found++;
        standing->schedules_to_bug += result->counts.schedules;
        standing->seconds_to_bug += result->counts.seconds;
    }
    return true;
}

static bool run_survey(struct contest *contest, struct standing *standing) {
    struct search_request request = contest->request;
    request.plan.keep_going = request.plan.counts_states = true;
    SCOPED(search_result) result = run(contest, request);
    if (!result)
        return false;
    standing->survey = result->counts;
    // An estimate can dip, and a small budget leaves points out.
    uint64_t most = 0;
    for (uint64_t i = 0; i < CURVE_POINTS; i++) {
        most = MAX(most, result->curve[i]);
        if ((double)i / CURVE_POINTS <
            (double)result->counts.schedules / (double)request.plan.schedules)
            standing->curve[i] = most;
    }
    return true;
}

bool contest_measure(struct contest *contest, struct standing *standing) {
    while (standing->trials < contest->trials)
        if (!run_trial(contest, standing))
            return false;
    return run_survey(contest, standing);
}

uint64_t standing_states(const struct standing *standing) {
    uint64_t most = 0;
    for (size_t i = 0; i < CURVE_POINTS; i++)
        most = MAX(most, standing->curve[i]);
    return most;
}
