#include "tool/minimize/lab.h"

#include "tool/base/clock.h"
#include "tool/base/names.h"
#include "tool/minimize/removals.h"
#include "tool/trace/capture.h"

#include <linux/futex.h>
#include <math.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    QUESTION_EFFORT = 400, // in steps, like `answer.effort`
    SPARE_STEPS = 2000,    // that a run may take beyond twice the original's
};

static const double GRACE_SECONDS = 5;    // for a run that writes files to end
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
        } else if (launch->session->search->has_effects && !trial->hurried) {
            trial->hurried = true;
            deadline = clock_now() + GRACE_SECONDS;
        } else {
            return error_set(error, lab->interrupted ? "interrupted" : "the time ran out");
        }
    }
    return true;
}

void lab_limit(struct lab *lab, uint64_t effort, double seconds) {
    lab->most_effort = lab->effort + MIN(effort, UINT64_MAX - lab->effort);
    lab->deadline = MIN(lab->deadline, clock_now() + seconds);
}

static void allow_steps(struct lab *lab, uint64_t steps) {
    lab->max_steps = MAX(lab->max_steps, 2 * steps + SPARE_STEPS);
}

void lab_allow_like(struct lab *lab, const struct schedule *schedule) {
    allow_steps(lab, schedule->beats->len);
    for (guint i = 0; i < schedule->roles->len; i++)
        allow_steps(lab, schedule_role(schedule, i)->operations);
}

void lab_remove(struct lab *lab, GArray *removals) {
    g_array_ref(removals);
    g_array_unref(lab->removals);
    lab->removals = removals;
    replay_set_reduction(lab->replay, removals, NULL);
}

void lab_pin(struct lab *lab, const struct pin *pins, guint count) {
    count = MIN(count, MAX_PINS - lab->pins->len);
    if (!count)
        return;
    g_array_sort(g_array_append_vals(lab->pins, pins, count), pin_compare);
    replay_set_reduction(lab->replay, NULL, lab->pins);
}

void lab_adopt(struct lab *lab, struct schedule *schedule) {
    schedule_ref(schedule);
    g_clear_pointer(&lab->best, schedule_unref);
    lab->best = schedule;
    lab_remove(lab, schedule->removals);
}

static struct schedule *ask(struct lab *lab, struct question question) {
    struct trial *trial = &job_of(lab)->trial;
    uint64_t left = lab->most_effort - lab->effort;
    question.effort = question.effort ? MIN(question.effort, left) : left;
    question.seed = lab->settings.plan.seed + lab->questions++;
    question.max_steps = question.max_steps ? question.max_steps : lab->max_steps;
    question.lookahead = lab->settings.lookahead;
    question.pins_rand = lab->settings.pins_rand;
    trial->question = question;
    trial->asked++;
    syscall(SYS_futex, &trial->asked, FUTEX_WAKE, 1);
    if (!await_answer(lab, &lab->trouble)) {
        lab->runs += trial->answer.runs;
        lab->is_over = true;
        return NULL;
    }
    struct answer answer = trial->answer;
    lab->runs += answer.runs;
    lab->effort += MIN(left, answer.effort + QUESTION_EFFORT + trial->script.beat_count / 4);
    lab->is_over = lab->effort == lab->most_effort || trial->hurried;
    if (answer.found && question.goal == GOAL_SAME_FAILURE)
        lab_pin(lab, trial->fresh, trial->fresh_count);
    return answer.found ? schedule_copy(job_of(lab), lab->removals) : NULL;
}

struct schedule *lab_try(struct lab *lab, const struct schedule *basis, const GArray *beats,
                         struct question question) {
    if (lab->is_over)
        return NULL;
    schedule_write_script(basis, beats, &job_of(lab)->trial.script);
    return ask(lab, question);
}

bool lab_repeat(struct lab *lab, GError **error) {
    struct question question = {
        .method = METHOD_RECORD, .runs = 1, .max_steps = MAX_BEATS, .bound = NO_BOUND};
    SCOPED(schedule) run = ask(lab, question);
    if (lab->trouble)
        return error_set(error, "the trace's schedule did not end: %s", lab->trouble->message);
    if (!run || run->kind != names_find_failure(lab->original->failure.kind))
        return error_set(error, "the trace's failure did not repeat; `heddle replay` says why");
    lab_allow_like(lab, run);
    lab_adopt(lab, run);
    return true;
}

struct lab *lab_open(struct target *target, const struct trace *trace,
                     const struct lab_settings *settings, GError **error) {
    struct plan plan = settings->plan;
    plan.trials = true;
    plan.strategy = STRATEGY_random; // an exhaustive one would end the job with its search
    struct replay *replay = replay_open(target, &plan, &trace->model, error);
    if (!replay)
        return NULL;
    SCOPED(lab) lab = g_new(struct lab, 1);
    *lab = (struct lab){
        .settings = *settings,
        .target = target,
        .original = trace,
        .replay = replay,
        .opened = clock_now(),
        .deadline = INFINITY,
        .most_effort = UINT64_MAX,
        .removals = g_array_ref(trace->removals),
        .pins = g_array_copy(trace->pins),
    };
    replay->session->search->has_effects = settings->has_effects;
    allow_steps(lab, trace->events->len);
    replay_cue_trace(replay, trace, false);
    return launch_start(replay->launch, error) ? g_steal_pointer(&lab) : NULL;
}

void lab_close(struct lab *lab) {
    g_clear_pointer(&lab->replay, replay_close);
    g_clear_pointer(&lab->best, schedule_unref);
    g_clear_error(&lab->trouble);
    g_array_unref(lab->removals);
    g_array_unref(lab->pins);
    g_free(lab);
}

// A trace has the values from heddle_choose among its choices.
static GArray *pins_to_save(const struct lab *lab) {
    GArray *pins = g_array_new(false, false, sizeof(struct pin));
    for (guint i = 0; i < lab->pins->len; i++) {
        const struct pin *pin = &g_array_index(lab->pins, struct pin, i);
        if (pin->source == SOURCE_RAND &&
            !removals_have(lab->best->removals, pin->worker, pin->operation))
            g_array_append_vals(pins, pin, 1);
    }
    return pins;
}

struct trace *lab_conclude(struct lab *lab, GError **error) {
    const struct trace *original = lab->original;
    g_clear_pointer(&lab->replay, replay_close);
    SCOPED(replay) replay = replay_open(lab->target, &lab->settings.plan, &original->model, error);
    if (!replay)
        return NULL;
    g_autoptr(GArray) pins = pins_to_save(lab);
    replay_cue_choices(replay, lab->best->choices);
    replay_set_reduction(replay, lab->best->removals, pins);
    double seconds = CONFIRM_SECONDS + 10 * (clock_now() - lab->opened);
    SCOPED(run) run = replay_run(replay, seconds, error);
    if (!run || run->outcome.ending != ENDING_FAILED || run->outcome.kind != lab->best->kind ||
        run->choices->len != lab->best->choices->len) {
        error_record(error, "the shrunk schedule did not fail again in a fresh process");
        return NULL;
    }
    struct trace *trace = trace_capture(lab->target, run, &replay->launch->job->story);
    g_array_append_vals(trace->removals, lab->best->removals->data, lab->best->removals->len);
    g_array_append_vals(trace->pins, pins->data, pins->len);
    trace->strategy = original->strategy;
    trace->seed = original->seed;
    trace->schedule = original->schedule;
    trace->shrunk_from = original->shrunk_from;
    if (!trace->shrunk_from.choices)
        trace->shrunk_from =
            (struct trace_extent){original->events->len, trace_preemptions(original)};
    return trace;
}
