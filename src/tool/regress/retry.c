#include "tool/regress/retry.h"

#include "tool/base/clock.h"
#include "tool/base/names.h"
#include "tool/minimize/lab.h"
#include "tool/regress/saved.h"

enum { MOST_TRACES = 64, BYTES_PER_SECOND = 16 << 20 };
enum { LEAST_STEPS = 1 << 22, STEP_SLACK = 10 }; // for a program that has grown
enum { NEARBY_RUNS = 2000, NEARBY_EFFORT = 2000000 };

static const double SHARE_OF_TIME = 0.25, LEAST_SECONDS = 1, MOST_SECONDS = 10;
static const double NEARBY_SECONDS = 0.25, REPEAT_SECONDS = 20;

struct retry {
    struct target *target;
    const struct search_request *request;
    struct search_result *result;
    double deadline;
    guint count; // of the traces that share the budget for nearby runs
};

// Keeps of the trace's model only where its steps are, and what its random bytes come from.
static void bring_up_to_date(struct trace *trace, const struct model *today) {
    struct model then = trace->model;
    trace->model = *today;
    trace->model.unlock_steps = then.unlock_steps;
    trace->model.fine_steps = then.fine_steps;
    trace->model.stack_steps = then.stack_steps;
    memcpy(trace->model.promoted, then.promoted, sizeof then.promoted);
    if (then.process_id / PROCESS_IDS == 1)
        trace->model.process_id = then.process_id;
    g_array_set_size(trace->removals, 0);
    g_array_set_size(trace->pins, 0);
}

// A pass is what later shows that a program is not repeatable, if these runs have spoilt its files.
static void note_pass(struct search_result *result, const struct lab *lab,
                      const struct schedule *run) {
    if (result->passing)
        return;
    result->passing = g_array_ref(run->choices);
    result->passing_model = lab->original->model;
}

// The run closest to the trace goes to its end however the program has changed, so that it leaves
// no file half written. Runs near it may be cut, so they are only for programs that write none.
static struct schedule *find_failure(const struct retry *retry, struct lab *lab) {
    const struct trace *trace = lab->original;
    g_autoptr(GArray) pins = schedule_pins_from_trace(trace);
    lab_pin(lab, (const struct pin *)pins->data, pins->len);
    SCOPED(schedule) script = schedule_from_trace(trace);
    struct question question = {
        .method = METHOD_GUIDED,
        .goal = GOAL_ANY_ENDING,
        .runs = 1,
        .max_steps = MIN(LEAST_STEPS + (uint64_t)STEP_SLACK * trace->events->len, MAX_BEATS),
        .bound = NO_BOUND,
        .unmarked = true};
    SCOPED(schedule) closest = lab_try(lab, script, script->beats, question);
    retry->result->has_effects |= lab->replay->session->search->has_effects;
    if (!closest || closest->ending != ENDING_PASSED)
        return closest && closest->ending == ENDING_FAILED ? g_steal_pointer(&closest) : NULL;
    note_pass(retry->result, lab, closest);
    if (retry->result->has_effects)
        return NULL;
    lab_allow_like(lab, closest);
    lab_limit(lab, NEARBY_EFFORT / retry->count, NEARBY_SECONDS / retry->count);
    question.method = METHOD_NEARBY;
    question.goal = GOAL_SAME_KIND;
    question.kind = names_find_failure(trace->failure.kind);
    question.runs = NEARBY_RUNS;
    question.max_steps = 0;
    return lab_try(lab, script, script->beats, question);
}

static struct schedule *consult(const struct retry *retry, const struct trace *trace) {
    struct lab_settings settings = {.plan = retry->request->plan,
                                    .lookahead = DEFAULT_LOOKAHEAD,
                                    .has_effects = retry->result->has_effects,
                                    .reads_input = !retry->result->input_ended};
    SCOPED(lab) lab = lab_open(retry->target, trace, &settings, NULL);
    if (!lab)
        return NULL;
    lab_limit(lab, UINT64_MAX, retry->deadline - clock_now());
    struct schedule *failing = find_failure(retry, lab);
    retry->result->input_ended = lab->replay->session->search->input_ended;
    retry->result->interrupted |= lab->interrupted;
    return failing;
}

static void try_trace(const struct retry *retry, struct trace *trace) {
    struct search_result *result = retry->result;
    const struct plan *plan = &retry->request->plan;
    bring_up_to_date(trace, &plan->model);
    SCOPED(schedule) failing = consult(retry, trace);
    result->counts.schedules += !result->interrupted;
    SCOPED(replay)
    replay = failing && !result->interrupted ? replay_open(retry->target, plan, &trace->model, NULL)
                                             : NULL;
    if (!replay)
        return;
    replay_cue_choices(replay, failing->choices);
    SCOPED(run) run = replay_run(replay, REPEAT_SECONDS, NULL);
    if (!run || run->outcome.ending != ENDING_FAILED)
        return;
    result->counts.failing++;
    result->counts.steps += run->choices->len;
    result->counts.workers = MAX(result->counts.workers, replay->launch->job->tally.workers);
    run->was_saved = true;
    search_result_add_suspect(result, plan, g_steal_pointer(&run), result->counts.schedules);
}

struct search_result *retry_saved(struct target *target, const struct search_request *request,
                                  const char *folder) {
    double started = clock_now();
    double seconds = CLAMP(request->seconds * SHARE_OF_TIME, LEAST_SECONDS, MOST_SECONDS);
    bool is_whole;
    g_autoptr(GArray) all =
        saved_load(folder, target, (uint64_t)(seconds * BYTES_PER_SECOND), &is_whole);
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        const struct saved *saved = &g_array_index(all, struct saved, i);
        if (saved->is_ours && !*saved->trace->doubt) // an unconfirmed one has no steps to follow
            g_ptr_array_add(traces, saved->trace);
    }

    struct search_result *result = search_result_new();
    struct retry retry = {target, request, result, started + seconds,
                          MIN(traces->len, MOST_TRACES)};
    guint tried = 0;
    while (tried < retry.count && clock_now() < retry.deadline && !retry_is_final(result, request))
        try_trace(&retry, traces->pdata[tried++]);
    if (!retry_is_final(result, request) &&
        (!is_whole || tried < traces->len || clock_now() >= retry.deadline))
        g_ptr_array_add(result->caveats,
                        g_strdup_printf("there was not time to retry every trace in %s", folder));
    result->jobs = 1;
    result->counts.seconds = clock_now() - started;
    return result;
}

bool retry_is_final(const struct search_result *retried, const struct search_request *request) {
    return retried->interrupted || (retried->suspects->len && !request->plan.keep_going);
}

void retry_merge(struct search_result *retried, const struct search_request *request,
                 struct search_result *result) {
    for (guint i = 0; i < retried->suspects->len; i++) {
        guint known = result->suspects->len;
        struct run *run = g_steal_pointer(&g_array_index(retried->suspects, struct suspect, i).run);
        search_result_add_suspect(result, &request->plan, run, result->counts.schedules + 1);
        result->counts.schedules += result->suspects->len - known;
        result->counts.failing += result->suspects->len - known;
    }
    if (!result->passing && retried->has_effects) {
        result->passing = g_steal_pointer(&retried->passing);
        result->passing_model = retried->passing_model;
    }
    result->interrupted |= retried->interrupted;
    for (guint i = 0; i < retried->caveats->len; i++)
        g_ptr_array_add(result->caveats, g_strdup(retried->caveats->pdata[i]));
}
