#include "tool/search/summary.h"

void counts_add(struct counts *counts, const struct tally *tally) {
    counts_merge(counts, &(struct counts){.schedules = tally->schedules,
                                          .failing = tally->failing,
                                          .cut = tally->cut,
                                          .abandoned = tally->abandoned,
                                          .discarded = tally->discarded,
                                          .steps = tally->steps,
                                          .interleaved = tally->interleaved,
                                          .forks = tally->forks,
                                          .workers = tally->workers,
                                          .digest = tally->digest});
}

void counts_merge(struct counts *counts, const struct counts *more) {
    counts->schedules += more->schedules;
    counts->failing += more->failing;
    counts->cut += more->cut;
    counts->abandoned += more->abandoned;
    counts->discarded += more->discarded;
    counts->steps += more->steps;
    counts->interleaved += more->interleaved;
    counts->forks += more->forks;
    counts->workers = MAX(counts->workers, more->workers);
    counts->digest += more->digest;
    extent_merge(&counts->extent, &more->extent);
}

static void clear_finding(void *element) {
    struct finding *finding = element;
    trace_free(finding->trace);
    g_free(finding->path);
    g_clear_error(&finding->unsaved);
}

void summary_init(struct summary *summary) {
    *summary = (struct summary){
        .caveats = g_ptr_array_new_with_free_func(g_free),
        .findings = g_array_new(false, false, sizeof(struct finding)),
    };
    g_array_set_clear_func(summary->findings, clear_finding);
}

void summary_clear(struct summary *summary) {
    g_clear_error(&summary->error);
    g_ptr_array_unref(summary->caveats);
    g_array_unref(summary->findings);
    json_decref(summary->standings);
}

enum verdict summary_verdict(const struct summary *summary) {
    if (summary->error)
        return VERDICT_ERROR;
    return summary->findings->len && !summary->minimized.is_set ? VERDICT_FAIL : VERDICT_PASS;
}

void summary_add_caveat(struct summary *summary, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(summary->caveats, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}
