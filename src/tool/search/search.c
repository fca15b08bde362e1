#include "tool/search/search.h"

#include "tool/base/clock.h"
#include "tool/launch/session.h"
#include "tool/search/caveats.h"
#include "tool/search/distinct.h"
#include "tool/search/suppressions.h"

static const double TICK_SECONDS = 0.1, CONFERENCE_SECONDS = 0.001;

struct searcher {
    const struct search_request *request;
    struct session *session;
    struct search_result *result;
    double started, next_progress;
    bool alone;          // the first schedule has not finished
    bool done[MAX_JOBS]; // the job will not be launched again
};

static struct counts count(const struct searcher *searcher) {
    struct counts counts = {.seconds = clock_now() - searcher->started};
    for (uint32_t i = 0; i < searcher->session->launch_count; i++)
        counts_add(&counts, &searcher->session->launches[i]->job->tally);
    extent_measure(searcher->session, &counts.extent);
    return counts;
}

static const struct job *job_that_passed(const struct session *session) {
    for (uint32_t i = 0; i < session->launch_count; i++)
        if (session->launches[i]->job->has_passed)
            return session->launches[i]->job;
    return NULL;
}

static bool start_jobs(struct searcher *searcher, uint32_t total, GError **error) {
    while (searcher->session->launch_count < total) {
        struct launch *launch = session_add(searcher->session, error);
        if (!launch)
            return false;
        launch->job->keep_digest = searcher->request->keep_digest;
        if (!launch_start(launch, error))
            return false;
    }
    return true;
}

static bool start_other_jobs(struct searcher *searcher, GError **error) {
    const struct search_request *request = searcher->request;
    searcher->alone = false;
    if (searcher->session->search->has_effects && !request->insists_on_jobs)
        return true;
    return start_jobs(searcher, request->plan.jobs, error);
}

// Two jobs may meet the same new failure at once.
void search_result_add_suspect(struct search_result *result, const struct plan *plan,
                               struct run *run, uint64_t schedule) {
    GArray *suspects = result->suspects;
    bool is_wanted = suspects->len < (plan->keep_going ? MAX_SIGNATURES : 1);
    for (guint i = 0; i < suspects->len; i++)
        is_wanted &= g_array_index(suspects, struct suspect, i).run->outcome.signature !=
                     run->outcome.signature;
    if (is_wanted)
        g_array_append_val(suspects, ((struct suspect){run, schedule}));
    else
        run_free(run);
}

static void note_failure(struct searcher *searcher, const struct job *job) {
    search_result_add_suspect(searcher->result, &searcher->request->plan, run_copy(job),
                              count(searcher).schedules);
}

// Deals with the launches that have ended, and returns whether the search goes on.
static bool settle_jobs(struct searcher *searcher, GError **error) {
    bool running = false;
    for (uint32_t i = 0; i < searcher->session->launch_count; i++) {
        struct launch *launch = searcher->session->launches[i];
        if (!launch->child.pid && !searcher->done[i]) {
            if (!launch_settle(launch, error))
                return false;
            if (!launch->child.pid && launch->job->state == JOB_FAILED) {
                note_failure(searcher, launch->job);
                if (!searcher->request->plan.keep_going || !launch_start(launch, error))
                    return false;
            }
            searcher->done[i] = !launch->child.pid;
        }
        running |= !searcher->done[i];
    }
    return running;
}

// Returns whether the search goes on.
static bool look_round(struct searcher *searcher) {
    const struct search_request *request = searcher->request;
    struct counts counts = count(searcher);
    if (request->confer && !request->confer(request->conference, searcher->session, &counts))
        return false;
    suppressions_answer(searcher->session);
    if (request->progress && counts.seconds >= searcher->next_progress) {
        request->progress(&counts);
        searcher->next_progress = counts.seconds + TICK_SECONDS / 2;
    }
    return true;
}

static void supervise(struct searcher *searcher, GError **error) {
    const struct search_request *request = searcher->request;
    double period = request->confer ? CONFERENCE_SECONDS : TICK_SECONDS;
    double deadline = searcher->started + request->seconds, tick = searcher->started + period;
    for (bool going = look_round(searcher) && start_jobs(searcher, 1, error); going;) {
        int bell = searcher->alone ? searcher->session->bell : -1;
        switch (children_wait(bell, MIN(deadline, tick))) {
        case WAKEUP_BELL:
            going = start_other_jobs(searcher, error);
            break;
        case WAKEUP_EXIT:
            going = settle_jobs(searcher, error);
            break;
        case WAKEUP_INTERRUPT:
            searcher->result->interrupted = true;
            return;
        case WAKEUP_DEADLINE:
            going = look_round(searcher);
            tick = clock_now() + period;
            break;
        }
        going &= clock_now() < deadline;
        going &= !(request->until_pass && job_that_passed(searcher->session));
    }
}

static void conclude(struct searcher *searcher) {
    const struct session *session = searcher->session;
    struct search_result *result = searcher->result;
    result->awaiting_input = session->search->awaiting_input;
    children_stop();
    // A job may have failed just as the search ended.
    for (uint32_t i = 0; i < session->launch_count; i++)
        if (session->launches[i]->job->state == JOB_FAILED)
            note_failure(searcher, session->launches[i]->job);
    result->counts = count(searcher);
    for (uint32_t i = 0; i < session->launch_count; i++)
        census_merge(result->census, &session->launches[i]->job->distinct_schedules);
    distinct_count_schedules(result->census, &result->counts);
    if (session->launch_count)
        memcpy(result->curve, session->launches[0]->job->curve, sizeof result->curve);
    result->jobs = session->launch_count;
    result->input_ended = session->search->input_ended;
    result->has_effects = session->search->has_effects;
    const struct job *passed = job_that_passed(session);
    if (passed) {
        result->passing = run_copy_choices(passed->passing, passed->passing_count);
        result->passing_model = passed->passing_model;
    }
    caveats_collect(session, result->caveats);
    bool is_whole = true;
    for (uint32_t i = 0; i < session->launch_count; i++)
        is_whole &= coverage_add(result->coverage, &session->launches[i]->job->coverage);
    if (!is_whole)
        g_ptr_array_add(
            result->caveats,
            g_strdup_printf("coverage counts only the first %d states, rules and transitions",
                            MAX_FEATURES));
}

static void clear_suspect(void *suspect) {
    g_clear_pointer(&((struct suspect *)suspect)->run, run_free);
}

struct search_result *search_result_new(void) {
    struct search_result *result = g_new(struct search_result, 1);
    *result = (struct search_result){
        .suspects = g_array_new(false, false, sizeof(struct suspect)),
        .census = g_new0(struct census, 1),
        .coverage = coverage_new(),
        .caveats = g_ptr_array_new_with_free_func(g_free),
    };
    g_array_set_clear_func(result->suspects, clear_suspect);
    return result;
}

struct search_result *search_run(struct target *target, const struct search_request *request,
                                 GError **error) {
    struct search_result *result = search_result_new();
    SCOPED(session) session = session_open(target, &request->plan, error);
    if (!session)
        return result;
    session->search->input_ended = request->input_ended;
    struct searcher searcher = {
        request,      session, result, .started = clock_now(), .next_progress = TICK_SECONDS / 2,
        .alone = true};
    supervise(&searcher, error);
    conclude(&searcher);
    return result;
}

void search_result_free(struct search_result *result) {
    g_array_unref(result->suspects);
    g_ptr_array_unref(result->caveats);
    if (result->passing)
        g_array_unref(result->passing);
    coverage_free(result->coverage);
    g_free(result->census);
    g_free(result);
}
