#include "tool/base/text.h"
#include "tool/cli/commands.h"
#include "tool/cli/strategies.h"
#include "tool/compile/source.h"
#include "tool/report/failure.h"
#include "tool/report/progress.h"
#include "tool/report/standings.h"
#include "tool/report/terminal.h"
#include "tool/report/verdict.h"
#include "tool/trace/store.h"

#include <inttypes.h>
#include <math.h>

enum { DEFAULT_BUDGET = 10000 };

// Those named, or else every strategy that samples.
static GArray *enlist(const struct options *options, GError **error) {
    g_autoptr(GArray) standings = g_array_new(false, false, sizeof(struct standing));
    g_autoptr(GPtrArray) names =
        options->rivals->len ? g_ptr_array_ref(options->rivals) : strategies_list_samplers();
    for (guint i = 0; i < names->len; i++) {
        struct standing standing = {.name = names->pdata[i]};
        if (!strategies_parse(standing.name, &(struct plan){0}, error)) {
            g_prefix_error(error, "--strategy: ");
            return NULL;
        }
        g_array_append_val(standings, standing);
    }
    return g_steal_pointer(&standings);
}

static struct search_request make_trial(const struct options *options) {
    struct search_request request = command_make_request(options);
    request.plan.jobs = 1;
    request.plan.counted_state = options->state;
    if (options->schedules == NOT_GIVEN)
        request.plan.schedules = DEFAULT_BUDGET;
    if (options->time == NOT_GIVEN)
        request.seconds = INFINITY;
    return request;
}

// Leaves in `standings` those that were begun.
static void hold(struct contest *contest, GArray *standings) {
    int width = sizeof "strategy" - 1;
    for (guint i = 0; i < standings->len; i++)
        width = MAX(width, (int)strlen(g_array_index(standings, struct standing, i).name));
    for (guint i = 0; i < standings->len; i++) {
        struct standing *standing = &g_array_index(standings, struct standing, i);
        strategies_parse(standing->name, &contest->request.plan, NULL);
        if (!contest_measure(contest, standing))
            g_array_set_size(standings, i + 1);
        progress_end();
        if (contest->summary->error)
            return;
        if (i == 0)
            standings_print_header(width);
        standings_print_row(standing, width);
    }
}

static void conclude(const struct contest *contest, const struct options *options) {
    struct summary *summary = contest->summary;
    terminal_print("\nup to %s schedules in each trial, seeds from %" PRIu64 "\n",
                   text_count(contest->request.plan.schedules), summary->seed);
    g_array_set_size(summary->findings, MIN(summary->findings->len, 1));
    if (summary->findings->len) {
        struct finding *finding = &g_array_index(summary->findings, struct finding, 0);
        finding->path = trace_save(finding->trace, options->out, &finding->unsaved);
        terminal_say(stdout, STYLE_ERROR, "first failure", "%s", finding->trace->failure.message);
        failure_print_origin(finding->trace, finding->path);
    } else {
        struct search_result all = {.counts = summary->counts, .interrupted = contest->interrupted};
        command_check_extent(options, &all, &summary->error);
    }
    if (summary->counts.cut)
        summary_add_caveat(summary, "%s of the schedules reached the step limit",
                           text_count(summary->counts.cut));
    if (contest->interrupted)
        summary_add_caveat(summary, "the comparison was interrupted");
    verdict_print_caveats(summary);
}

void command_compare(const struct options *options, struct summary *summary) {
    g_autoptr(GArray) standings = enlist(options, &summary->error);
    if (!standings)
        return;
    SCOPED(source_build) build = NULL;
    SCOPED(target) target = command_open_target(options, &build, &summary->error);
    if (!target)
        return;
    struct contest contest = {target, make_trial(options), options->trials, summary, false};
    uint64_t budget = contest.request.plan.schedules;
    summary->seed = contest.request.plan.seed;
    summary->has_seed = true;
    hold(&contest, standings);
    if (summary->error)
        return;
    summary->standings = standings_describe(standings, budget);
    conclude(&contest, options);
    if (summary->findings->len)
        source_build_keep(build);
    g_autofree char *title = g_path_get_basename(options->program[0]);
    if (options->svg && !summary->error)
        standings_plot(standings, budget, title, options->svg, &summary->error);
}
