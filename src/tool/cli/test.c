#include "tool/base/clock.h"
#include "tool/base/text.h"
#include "tool/cli/commands.h"
#include "tool/cluster/cluster.h"
#include "tool/compile/source.h"
#include "tool/launch/session.h"
#include "tool/minimize/shrink.h"
#include "tool/regress/retry.h"
#include "tool/regress/saved.h"
#include "tool/report/coverage.h"
#include "tool/report/progress.h"
#include "tool/report/terminal.h"
#include "tool/report/verdict.h"
#include "tool/search/confirm.h"
#include "tool/search/suppressions.h"
#include "tool/trace/store.h"

#include <sched.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    DEFAULT_SECONDS = 10,
    DEFAULT_MAX_STEPS = 50000000,
    SECONDS_PER_DAY = 86400,
};

static uint64_t given_or(uint64_t value, uint64_t otherwise) {
    return value == NOT_GIVEN ? otherwise : value;
}

static uint64_t available_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? MIN(CPU_COUNT(&cores), MAX_JOBS)
                                                           : MAX_JOBS;
}

struct search_request command_make_request(const struct options *options) {
    struct plan plan = options->plan;
    // The shards of one tree must all see the same process id and random bytes.
    bool must_agree = plan.shard_count && strategy_is_exhaustive(plan.strategy);
    plan.seed = given_or(options->seed, must_agree ? 0 : g_random_int());
    plan.preemption_bound = given_or(options->preemption_bound, UINT16_MAX);
    plan.schedules = given_or(options->schedules, UINT64_MAX);
    plan.jobs = MIN(given_or(options->jobs, available_cores()), plan.schedules);
    uint64_t megabytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
    plan.max_memory = given_or(options->max_memory, megabytes * 3 / 4 / plan.jobs) << 20;
    plan.backend = options->backend;
    plan.reset = options->reset;
    plan.coverage = options->coverage || options->coverage_graph;
    plan.keep_going = options->keep_going;
    plan.model = (struct model){
        .max_steps = given_or(options->max_steps, DEFAULT_MAX_STEPS),
        .allowance = options->allowance,
        .patience = options->patience,
        .epoch = time(NULL) / SECONDS_PER_DAY * SECONDS_PER_DAY,
        .process_id = PROCESS_IDS + XXH3_64bits(&plan.seed, sizeof plan.seed) % PROCESS_IDS,
        .cpus = options->cpus,
        .spurious = options->spurious,
        .allow_races = options->allow_races,
        .suppresses = options->suppressions,
    };
    double unless_given = options->schedules == NOT_GIVEN ? DEFAULT_SECONDS : INFINITY;
    return (struct search_request){
        .plan = plan,
        .seconds = options->time == NOT_GIVEN ? unless_given : (double)options->time / 1e9,
        .insists_on_jobs = options->jobs != NOT_GIVEN,
        .keep_digest = options->digest,
        .progress = progress_update,
    };
}

bool command_check_extent(const struct options *options, const struct search_result *result,
                          GError **error) {
    const struct counts *counts = &result->counts;
    if (!counts->schedules && counts->extent.is_exhausted) // a shard whose slice is empty
        return true;
    if (!counts->schedules)
        return error_set(
            error, "no run finished %s%s",
            result->interrupted ? "before the interrupt" : "in the time given (see -t)",
            result->awaiting_input ? "; the program was waiting for standard input" : "");
    if (counts->cut + counts->abandoned < counts->schedules)
        return true;
    if (!counts->cut)
        return error_set(error, "every run was abandoned before its end: see the caveats");
    return options->max_steps != NOT_GIVEN ||
           error_set(error,
                     "every run was cut at %s steps; does the program end? (see --max-steps)",
                     text_count(DEFAULT_MAX_STEPS));
}

static void add_caveats(const struct search_request *request, const struct search_result *result,
                        struct summary *summary) {
    const struct counts *counts = &result->counts;
    for (guint i = 0; i < result->caveats->len; i++)
        summary_add_caveat(summary, "%s", (const char *)result->caveats->pdata[i]);
    if (counts->cut)
        summary_add_caveat(
            summary, "%s schedule%s reached the limit of %s step%s (see --max-steps)",
            text_count(counts->cut), text_plural(counts->cut),
            text_count(request->plan.model.max_steps), text_plural(request->plan.model.max_steps));
    if (summary_verdict(summary) != VERDICT_PASS)
        return;
    summary->is_verified = extent_is_proof(&counts->extent, &request->plan);
    extent_explain(&counts->extent, &request->plan, summary->caveats);
    if (result->interrupted)
        summary_add_caveat(summary, "the search was interrupted");
    if (counts->schedules && !counts->interleaved)
        summary_add_caveat(summary, "nothing interleaved: no two threads were ever ready at once");
}

// A graph that cannot be written must not hide a failure.
static void report_coverage(const struct options *options, const struct search_result *result,
                            struct summary *summary) {
    if (options->coverage && !summary->error)
        coverage_print(result->coverage);
    g_autoptr(GError) error = NULL;
    if (!options->coverage_graph ||
        coverage_write_graph(result->coverage, options->coverage_graph, &error))
        return;
    if (summary->findings->len)
        summary_add_caveat(summary, "%s", error->message);
    else
        error_record(&summary->error, "%s", error->message);
}

struct target *command_open_target(const struct options *options, struct source_build **build,
                                   GError **error) {
    if (source_is_named(options->program[0]) &&
        !(*build = source_build(options->program, options->out, error)))
        return NULL;
    const char *const *command = *build ? (const char *const *)(*build)->command : options->program;
    SCOPED(target) target = target_open(command, NULL, error);
    if (target && options->suppressions && !suppressions_load(target, options->suppressions, error))
        return NULL;
    return g_steal_pointer(&target);
}

static bool check_options(const struct options *options, GError **error) {
    if (options->preemption_bound != NOT_GIVEN && options->plan.strategy != STRATEGY_dfs)
        return error_set(error, "--preemption-bound works only with -s dfs");
    if (options->mpi && (options->coverage || options->coverage_graph))
        return error_set(error, "coverage is not collected across ranks; leave out --mpi");
    return true;
}

// Under MPI the saved failures come last, since the other ranks would be waiting for rank 0.
static struct search_result *explore(const struct options *options, struct target *target,
                                     struct search_request *request, GError **error) {
    SCOPED(search_result) result = options->mpi ? cluster_search(target, request, error) : NULL;
    if (options->mpi && (!result || retry_is_final(result, request)))
        return g_steal_pointer(&result);
    SCOPED(search_result)
    retried = options->seed == NOT_GIVEN ? retry_saved(target, request, options->out)
                                         : search_result_new();
    if (!result && retry_is_final(retried, request))
        return g_steal_pointer(&retried);
    if (!result)
        result = search_run(target, request, error);
    retry_merge(retried, request, result);
    return g_steal_pointer(&result);
}

void command_test(const struct options *options, struct summary *summary) {
    if (!check_options(options, &summary->error))
        return;
    SCOPED(source_build) build = NULL;
    SCOPED(target) target = command_open_target(options, &build, &summary->error);
    if (!target)
        return;
    struct search_request request = command_make_request(options);
    SCOPED(search_result) result = explore(options, target, &request, &summary->error);
    progress_end();
    summary->is_silent = !result && !summary->error;
    if (!result)
        return;
    summary->counts = result->counts;
    summary->seed = request.plan.seed;
    summary->has_seed = true;
    summary->has_digest = options->digest;
    if (result->suspects->len) {
        // What went wrong in another job must not hide a failure.
        g_autoptr(GError) error = g_steal_pointer(&summary->error);
        if (error)
            summary_add_caveat(summary, "the search ended early: %s", error->message);
        confirm_failures(target, &request, result, summary);
    } else if (!summary->error) {
        command_check_extent(options, result, &summary->error);
    }
    for (guint i = 0; i < summary->findings->len; i++) {
        struct finding *finding = &g_array_index(summary->findings, struct finding, i);
        finding->path = trace_save(finding->trace, options->out, &finding->unsaved);
        source_build_keep(build);
    }
    if (!options->no_shrink)
        shrink_findings(target, &request.plan, result, summary);
    saved_supersede(options->out, target, options->seed != NOT_GIVEN, summary);
    report_coverage(options, result, summary);
    add_caveats(&request, result, summary);
    verdict_print_search(summary);
    if (summary_verdict(summary) == VERDICT_PASS && result->has_effects &&
        result->jobs < request.plan.jobs && !request.insists_on_jobs)
        terminal_say(stdout, STYLE_PLAIN, "note",
                     "the program writes files or binds ports, so one job ran (-j overrides this)");
}
