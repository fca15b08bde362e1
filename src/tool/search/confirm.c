#include "tool/search/confirm.h"

#include "tool/base/names.h"
#include "tool/base/text.h"
#include "tool/search/replay.h"
#include "tool/trace/capture.h"

enum { BRIEF_SCHEDULES = 300 };
static const double BRIEF_SECONDS = 1;

struct inquiry {
    struct target *target;
    const struct search_request *request;
    const struct search_result *result;
};

// Generous, since a replay takes stacks, and a run may be far longer than the average one.
static double replay_seconds(const struct inquiry *inquiry) {
    const struct search_result *result = inquiry->result;
    double patience = (double)inquiry->request->plan.model.patience / 1e9;
    double average =
        result->counts.seconds * result->jobs / (double)MAX(result->counts.schedules, 1);
    return 20 + 2 * patience + MIN(10 * result->counts.seconds, 1000 * average);
}

// Leaves `*replay` open for the sake of its story.
static struct run *repeat(const struct inquiry *inquiry, const struct model *model,
                          const GArray *choices, struct replay **replay, GError **error) {
    *replay = replay_open(inquiry->target, &inquiry->request->plan, model, error);
    if (!*replay)
        return NULL;
    replay_cue_choices(*replay, choices);
    return replay_run(*replay, replay_seconds(inquiry), error);
}

static const char *likely_cause(const struct search_result *result) {
    if (result->has_effects && result->jobs > 1)
        return "parallel jobs probably disturbed each other through files or ports (try -j1)";
    if (result->has_effects)
        return "the program probably depends on files that earlier runs changed";
    return "the program probably depends on something outside Heddle's control, such as another "
           "process, a changing file or uninitialised memory";
}

static char *describe_doubt(const struct search_result *result, const struct run *again) {
    const char *cause = likely_cause(result);
    if (again->outcome.ending == ENDING_PASSED)
        return g_strdup_printf("the same schedule passed in a fresh process; %s", cause);
    if (again->outcome.ending == ENDING_FAILED || again->outcome.ending == ENDING_DIVERGED)
        return g_strdup_printf("a fresh process went another way (%s); %s", again->outcome.message,
                               cause);
    return g_strdup_printf("the same schedule was cut short in a fresh process; %s", cause);
}

static struct trace *confirm(const struct inquiry *inquiry, const struct run *run) {
    g_autoptr(GError) error = NULL;
    SCOPED(replay) replay = NULL;
    SCOPED(run) again = repeat(inquiry, &run->outcome.model, run->choices, &replay, &error);
    if (again && again->outcome.ending == ENDING_FAILED &&
        again->outcome.kind == run->outcome.kind && again->choices->len == run->choices->len)
        return trace_capture(inquiry->target, again, &replay->launch->job->story);
    struct trace *trace = trace_capture(inquiry->target, run, NULL);
    g_autofree char *doubt = again ? describe_doubt(inquiry->result, again) : NULL;
    trace->doubt = text_intern(again ? doubt : error->message);
    return trace;
}

// Returns how many schedules failed in a brief search, or 0 if any other kind was seen.
static uint64_t search_for_pass(const struct inquiry *inquiry) {
    struct search_request brief = {
        .plan = inquiry->request->plan,
        .seconds = BRIEF_SECONDS,
        .until_pass = true,
        .input_ended = inquiry->result->input_ended,
    };
    // Plain random choices differ from the first schedule on, whatever the user's strategy does.
    brief.plan.strategy = STRATEGY_random;
    brief.plan.seed++;
    brief.plan.schedules = BRIEF_SCHEDULES;
    brief.plan.jobs = 1;
    brief.plan.keep_going = true;
    SCOPED(search_result) result = search_run(inquiry->target, &brief, NULL);
    return result->counts.failing == result->counts.schedules ? result->counts.failing : 0;
}

static bool still_passes(const struct inquiry *inquiry, GError **error) {
    const struct search_result *result = inquiry->result;
    SCOPED(replay) replay = NULL;
    SCOPED(run) again = repeat(inquiry, &result->passing_model, result->passing, &replay, NULL);
    if (!again || again->outcome.ending == ENDING_PASSED)
        return true;
    // Timing outside the program may lead one schedule astray while others still pass.
    bool failed = again->outcome.ending == ENDING_FAILED;
    if (!failed && !search_for_pass(inquiry))
        return true;
    return error_set(error,
                     "%s is not repeatable: a schedule that passed earlier now %s (%s). Every run "
                     "must start from the same state; look for files that a run creates or changes",
                     inquiry->target->command[0], failed ? "fails" : "goes another way",
                     again->outcome.message);
}

void confirm_failures(struct target *target, const struct search_request *request,
                      const struct search_result *result, struct summary *summary) {
    const struct inquiry inquiry = {target, request, result};
    bool confirmed = false;
    for (guint i = 0; i < result->suspects->len; i++) {
        const struct suspect *suspect = &g_array_index(result->suspects, struct suspect, i);
        struct finding finding = {.trace = confirm(&inquiry, suspect->run)};
        finding.trace->strategy = suspect->run->was_saved ? g_intern_static_string("saved trace")
                                                          : names_strategy(suspect->run->strategy);
        finding.trace->seed = request->plan.seed;
        finding.trace->schedule = suspect->schedule;
        confirmed |= !*finding.trace->doubt;
        g_array_append_val(summary->findings, finding);
    }
    if (!summary->findings->len)
        return;
    if (result->passing && !still_passes(&inquiry, &summary->error))
        g_array_set_size(summary->findings, 0);
    if (!result->passing && confirmed && result->counts.failing == result->counts.schedules) {
        uint64_t more = search_for_pass(&inquiry);
        g_array_index(summary->findings, struct finding, 0).all_failed =
            more ? result->counts.failing + more : 0;
    }
}
