#include "tool/base/clock.h"
#include "tool/base/text.h"
#include "tool/cli/commands.h"
#include "tool/minimize/parts.h"
#include "tool/minimize/switches.h"
#include "tool/report/failure.h"
#include "tool/report/progress.h"
#include "tool/report/terminal.h"
#include "tool/report/verdict.h"
#include "tool/trace/store.h"

#include <math.h>

enum { SWITCHES_EFFORT = 20000000 }; // only a test that stayed large needs it all

static void print_change(const char *noun, uint32_t before, uint32_t after) {
    terminal_print("%s of %s %s%s, ", text_count(after), text_count(before), noun,
                   text_plural(before));
}

static void print_result(const struct summary *summary, const struct parts_result *parts) {
    const struct finding *finding = &g_array_index(summary->findings, struct finding, 0);
    failure_print(finding->trace, true);
    terminal_print("kept ");
    print_change("thread", parts->before.threads, parts->after.threads);
    if (parts->before.operations)
        print_change("operation", parts->before.operations, parts->after.operations);
    terminal_print("after %s run%s in %.2f s\n", text_count(summary->counts.schedules),
                   text_plural(summary->counts.schedules), summary->counts.seconds);
    failure_print_origin(finding->trace, finding->path);
    verdict_print_caveats(summary);
}

static void add_caveats(const struct lab *lab, const struct parts_result *parts,
                        struct summary *summary) {
    if (lab->trouble)
        summary_add_caveat(summary, "a smaller test may exist, as the search ended early: %s",
                           lab->trouble->message);
    else if (!parts->can_pass)
        summary_add_caveat(summary, "no schedule of the original test was seen to pass, so a "
                                    "removal may be what now makes it fail");
}

static void minimize(const struct options *options, struct lab *lab, struct summary *summary) {
    struct parts_request request = {options->reducer, options->one_run, options->candidates};
    struct parts_result parts = parts_remove(lab, &request);
    lab_limit(lab, SWITCHES_EFFORT, INFINITY);
    switches_shrink(lab);
    progress_end();
    struct finding finding = {.trace = lab_conclude(lab, &summary->error)};
    summary->counts.schedules = lab->runs;
    summary->counts.seconds = clock_now() - lab->opened;
    if (!finding.trace)
        return;
    g_autofree char *folder = g_path_get_dirname(options->trace);
    finding.path =
        trace_save(finding.trace, options->folder ? options->folder : folder, &summary->error);
    g_array_append_val(summary->findings, finding);
    summary->counts.workers = finding.trace->workers->len;
    summary->minimized =
        (struct minimized){true, parts.after.threads, parts.after.operations, parts.candidates};
    add_caveats(lab, &parts, summary);
    print_result(summary, &parts);
}

void command_minimize(const struct options *options, struct summary *summary) {
    GError **error = &summary->error;
    SCOPED(trace) trace = trace_load(options->trace, error);
    SCOPED(target) target = trace ? replay_open_target(trace, options->program, error) : NULL;
    if (!target)
        return;
    summary->seed = options->seed == NOT_GIVEN ? trace->seed : options->seed;
    summary->has_seed = true;
    struct lab_settings settings = {
        .plan = {.seed = summary->seed, .backend = options->backend},
        .lookahead = options->lookahead,
        .pins_rand = true,
        .progress = progress_update,
    };
    SCOPED(lab) lab = lab_open(target, trace, &settings, error);
    if (!lab)
        return;
    if (options->time != NOT_GIVEN)
        lab_limit(lab, UINT64_MAX, (double)options->time / 1e9);
    if (lab_repeat(lab, error))
        minimize(options, lab, summary);
}
