#include "tool/search/extent.h"

#include "tool/base/text.h"

void extent_measure(const struct session *session, struct extent *extent) {
    const struct expedition *expedition = &session->search->expedition;
    *extent = (struct extent){.is_exhausted = expedition->is_exhausted,
                              .is_unordered = expedition->is_unordered,
                              .gaps = expedition->gaps,
                              .level = expedition->level};
    memcpy(extent->gap_detail, expedition->gap_detail, sizeof extent->gap_detail - 1);
    for (uint32_t i = 0; i < session->launch_count; i++) {
        const struct trail *trail = &session->launches[i]->job->trail;
        if (trail->generation == expedition->generation) {
            extent->runs += trail->runs;
            extent->share += trail->share;
        }
    }
}

void extent_merge(struct extent *extent, const struct extent *more) {
    extent->is_unordered |= more->is_unordered;
    extent->gaps |= more->gaps;
    extent->runs += more->runs;
    extent->share += more->share;
    if (!*extent->gap_detail)
        g_strlcpy(extent->gap_detail, more->gap_detail, sizeof extent->gap_detail);
}

bool extent_is_proof(const struct extent *extent, const struct plan *plan) {
    return extent->is_exhausted && !extent->gaps && plan->shard_count <= 1;
}

static char *describe_bound(uint32_t preemptions) {
    return g_strdup_printf("every schedule with at most %u preemption%s", preemptions,
                           text_plural(preemptions));
}

static char *describe_progress(const struct extent *extent, const struct plan *plan) {
    GString *text = g_string_new("the search stopped before its end");
    if (plan->strategy == STRATEGY_dfs && extent->level && !extent->is_unordered) {
        g_autofree char *bound = describe_bound(extent->level - 1);
        g_string_append_printf(text, "; it covered %s", bound);
    } else if (extent->share > 0) {
        g_string_append_printf(text, ", of roughly %s schedules",
                               text_magnitude((double)extent->runs / extent->share));
    }
    return g_string_free(text, false);
}

static char *describe_gap(enum gap gap, const struct extent *extent, const struct plan *plan) {
    static const char *const texts[] = {
#define GAP(id, text) text,
#include "channel/gaps.def"
#undef GAP
    };
    if (gap == GAP_UNCHECKED)
        return g_strdup_printf("not verified: %s", extent->gap_detail);
    if (gap != GAP_BOUND || !extent->is_exhausted)
        return g_strdup_printf("not verified: %s", texts[gap]);
    g_autofree char *bound = describe_bound(plan->preemption_bound);
    return g_strdup_printf("the search covered %s, and there are others", bound);
}

void extent_explain(const struct extent *extent, const struct plan *plan, GPtrArray *caveats) {
    if (plan->shard_count > 1)
        g_ptr_array_add(caveats,
                        g_strdup_printf("this was only one shard of %u", plan->shard_count));
    if (!strategy_is_exhaustive(plan->strategy))
        return;
    if (!extent->is_exhausted)
        g_ptr_array_add(caveats, describe_progress(extent, plan));
    if (extent->is_unordered)
        g_ptr_array_add(caveats,
                        g_strdup("the schedules that waited for a higher bound filled their "
                                 "256 MB, so the rest were not taken in order"));
    for (enum gap gap = 0; gap < GAP_COUNT; gap++)
        if (extent->gaps & 1U << gap && gap != GAP_UNCONTROLLED) // which has caveats of its own
            g_ptr_array_add(caveats, describe_gap(gap, extent, plan));
}
