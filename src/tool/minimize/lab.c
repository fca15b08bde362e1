#include "tool/minimize/lab.h"

#include "tool/base/clock.h"
#include "tool/base/names.h"
#include "tool/trace/capture.h"

#include <linux/futex.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    QUESTION_EFFORT = 400, // in steps, like `answer.effort`
    SPARE_STEPS = 2000,    // that a run may take beyond twice the original's
};

static const double GRACE_SECONDS = 5;    // for a run that must not be cut short to end
static const double CONFIRM_SECONDS = 30; // on top of a multiple of the time that trials had

static struct job *job_of(const struct lab *lab) {
    return lab->replay->launch->job;
}

static bool await_answer(struct lab *lab, GError **error) {
    struct launch *launch = lab->replay->launch;
    struct trial *trial = &launch->job->trial;
    double deadline = lab->deadline;
    while (trial->answered != trial->asked) {
        enum wakeup wakeup = children_wait(launch->session->bell, deadline);
        lab->interrupted |= wakeup == WAKEUP_INTERRUPT;
        if (wakeup == WAKEUP_BELL) {
            eventfd_read(launch->session->bell, &(eventfd_t){0});
        } else if (wakeup == WAKEUP_EXIT) {
            if (!launch_settle(launch, error) || !launch->child.pid)
                return error_set(error, "the program ended unexpectedly");
        } else if (lab->settings.whole_runs && !trial->hurried) {
            trial->hurried = true;
            deadline = clock_now() + GRACE_SECONDS;
        } else {
            return error_set(error, lab->interrupted ? "interrupted" : "the time ran out");
        }
    }
    return true;
}

static void adopt_run(struct lab *lab) {
    struct job *job = job_of(lab);
    g_clear_pointer(&lab->best, schedule_free);
    lab->best = schedule_copy(job);
    uint32_t fresh = MIN(job->trial.fresh_count, MAX_PINS - lab->pins->len);
    if (!fresh)
        return;
    g_array_append_vals(lab->pins, job->trial.fresh, fresh);
    g_array_sort(lab->pins, pin_compare);
    memcpy(job->reduction.pins, lab->pins->data, lab->pins->len * sizeof(struct pin));
    job->reduction.pin_count = lab->pins->len;
}

static bool ask(struct lab *lab, struct question question, GError **error) {
    struct trial *trial = &job_of(lab)->trial;
    uint64_t left = lab->settings.effort - lab->effort;
    question.effort = question.effort ? MIN(question.effort, left) : left;
    question.seed = lab->settings.plan.seed + lab->questions++;
    question.max_steps = question.max_steps ? question.max_steps : lab->max_steps;
    question.lookahead = lab->settings.lookahead;
    question.whole_runs = lab->settings.whole_runs;
    question.pins_rand = lab->settings.pins_rand;
    trial->question = question;
    trial->asked++;
    syscall(SYS_futex, &trial->asked, FUTEX_WAKE, 1);
    if (!await_answer(lab, error)) {
        lab->is_over = true;
        return false;
    }
    struct answer answer = trial->answer;
    lab->runs += answer.runs;
    lab->effort += MIN(left, answer.effort + QUESTION_EFFORT + trial->script.beat_count / 4);
    lab->is_over = lab->effort == lab->settings.effort || trial->hurried;
    if (answer.found && question.goal != GOAL_PASS)
        adopt_run(lab);
    return answer.found;
}

bool lab_ask(struct lab *lab, const GArray *beats, struct question question) {
    if (lab->is_over)
        return false;
    schedule_write_script(lab->best, beats, &job_of(lab)->trial.script);
    return ask(lab, question, NULL);
}

static bool record(struct lab *lab, GError **error) {
    const struct outcome *outcome = &job_of(lab)->outcome;
    struct question question = {.method = METHOD_RECORD, .runs = 1, .bound = NO_BOUND};
    if (!ask(lab, question, error) ||
        !g_str_equal(names_failure(outcome->kind), lab->original->failure.kind))
        return error_set(error, "the trace's failure did not repeat");
    return true;
}

struct lab *lab_open(struct target *target, const struct trace *trace,
                     const struct lab_settings *settings, GError **error) {
    struct plan plan = settings->plan;
    plan.trials = true;
    struct replay *replay = replay_open(target, &plan, &trace->model, error);
    if (!replay)
        return NULL;
    SCOPED(lab) lab = g_new(struct lab, 1);
    *lab = (struct lab){
        .settings = *settings,
        .target = target,
        .original = trace,
        .replay = replay,
        .deadline = clock_now() + settings->seconds,
        .max_steps = 2 * (uint64_t)trace->events->len + SPARE_STEPS,
        .pins = g_array_new(false, false, sizeof(struct pin)),
    };
    replay_cue_trace(replay, trace, false);
    return launch_start(replay->launch, error) && record(lab, error) ? g_steal_pointer(&lab) : NULL;
}

void lab_close(struct lab *lab) {
    g_clear_pointer(&lab->replay, replay_close);
    g_clear_pointer(&lab->best, schedule_free);
    g_array_unref(lab->pins);
    g_free(lab);
}

struct trace *lab_conclude(struct lab *lab, GError **error) {
    const struct trace *original = lab->original;
    g_clear_pointer(&lab->replay, replay_close);
    SCOPED(replay) replay = replay_open(lab->target, &lab->settings.plan, &original->model, error);
    if (!replay)
        return NULL;
    replay_cue_choices(replay, lab->best->choices);
    SCOPED(run) run = replay_run(replay, CONFIRM_SECONDS + 10 * lab->settings.seconds, error);
    if (!run || run->outcome.ending != ENDING_FAILED ||
        !g_str_equal(names_failure(run->outcome.kind), original->failure.kind) ||
        run->choices->len != lab->best->choices->len) {
        error_record(error, "the shrunk schedule did not fail again in a fresh process");
        return NULL;
    }
    struct trace *trace = trace_capture(lab->target, run, &replay->launch->job->story);
    trace->strategy = original->strategy;
    trace->seed = original->seed;
    trace->schedule = original->schedule;
    trace->shrunk_from = original->shrunk_from;
    if (!trace->shrunk_from.choices)
        trace->shrunk_from =
            (struct trace_extent){original->events->len, trace_preemptions(original)};
    return trace;
}
