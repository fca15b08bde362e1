#include "tool/report/verdict.h"

#include "tool/base/text.h"
#include "tool/report/failure.h"
#include "tool/report/progress.h"
#include "tool/report/terminal.h"

#include <inttypes.h>

void verdict_print_caveats(const struct summary *summary) {
    for (guint i = 0; i < summary->caveats->len; i++)
        terminal_say(stdout, STYLE_WARNING, "caveat", "%s", (char *)summary->caveats->pdata[i]);
}

static void print_finding(const struct finding *finding) {
    failure_print(finding->trace, true);
    if (finding->all_failed)
        terminal_say(stdout, STYLE_WARNING, "note",
                     "the program fails on every schedule tried (%s), so the bug is probably not "
                     "one of scheduling",
                     text_count(finding->all_failed));
    failure_print_origin(finding->trace, finding->path);
    if (finding->unsaved)
        terminal_say(stderr, STYLE_WARNING, "warning", "%s", finding->unsaved->message);
}

void verdict_print_search(const struct summary *summary) {
    const struct counts *counts = &summary->counts;
    g_autofree char *extent = progress_describe(counts);
    guint distinct = summary->findings->len;
    for (guint i = 0; i < distinct; i++) {
        if (i > 0)
            terminal_print("\n");
        print_finding(&g_array_index(summary->findings, struct finding, i));
    }
    if (summary->is_verified)
        terminal_say(stdout, STYLE_GOOD, "verified", "no schedule fails; %s, %s thread%s", extent,
                     text_count(counts->workers), text_plural(counts->workers));
    else if (summary_verdict(summary) == VERDICT_PASS)
        terminal_say(stdout, STYLE_GOOD, "pass",
                     "no failure in %s, %s%s distinct, %s thread%s, seed %" PRIu64, extent,
                     counts->distinct_is_estimate ? "about " : "", text_count(counts->distinct),
                     text_count(counts->workers), text_plural(counts->workers), summary->seed);
    else if (distinct && counts->failing > 1)
        terminal_say(stdout, STYLE_ERROR, "fail", "%s of %s failed, in %u distinct way%s",
                     text_count(counts->failing), extent, distinct, text_plural(distinct));
    verdict_print_caveats(summary);
    if (summary->has_digest)
        terminal_say(stdout, STYLE_PLAIN, "digest", "%016" PRIx64, counts->digest);
}
