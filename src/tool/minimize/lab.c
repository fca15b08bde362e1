#include "tool/minimize/lab.h"

#include "tool/base/clock.h"
#include "tool/base/names.h"
#include "tool/minimize/removals.h"
#include "tool/search/suppressions.h"
#include "tool/trace/capture.h"

#include <linux/futex.h>
#include <math.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SPARE_STEPS = 2000, // that a run may take beyond twice the original's
};

static const double QUESTION_SECONDS = 0.5; // after which its current run is its last
static const double GRACE_SECONDS = 5;      // for a run that writes files to end
static const double TICK_SECONDS = 0.1;
static const double CONFIRM_SECONDS = 30; // on top of a multiple of the time that trials had

static struct job *job_of(const struct lab *lab) {
    return lab->replay->launch->job;
}

bool lab_has_effects(const struct lab *lab) {
    return lab->replay->session->search->has_effects;
}

static void show_progress(struct lab *lab) {
    double now = clock_now();
    if (!lab->settings.progress || now < lab->shown + TICK_SECONDS)
        return;
    lab->shown = now;
    lab->settings.progress(&(struct counts){.schedules = lab->runs, .seconds = now - lab->opened});
}

// False if the deadline comes first, or there is new trouble.
static bool await_answer(struct lab *lab, double deadline) {
    struct launch *launch = lab->replay->launch;
    const struct trial *trial = &launch->job->trial;
    while (trial->answered != trial->asked) {
        switch (suppressions_await(launch->session, launch->session->bell, deadline)) {
        case WAKEUP_BELL:
            eventfd_read(launch->session->bell, &(eventfd_t){0});
            break;
        case WAKEUP_EXIT:
            if (!launch_settle(launch, &lab->trouble) || !launch->child.pid)
                return error_set(&lab->trouble, "the program ended unexpectedly");
            break;
        case WAKEUP_INTERRUPT:
            lab->interrupted = true;
            return error_set(&lab->trouble, "it was interrupted");
        case WAKEUP_DEADLINE:
            if (clock_now() >= lab->deadline)
                error_record(&lab->trouble, "its time ran out");
            return false;
        }
    }
    return true;
}

// Effort knows nothing of the work between steps, so a slow program's runs are limited by time too.
static bool get_answer(struct lab *lab) {
    struct launch *launch = lab->replay->launch;
    struct trial *trial = &launch->job->trial;
    trial->hurried = false;
    trial->asked++;
    syscall(SYS_futex, &trial->asked, FUTEX_WAKE, 1);
    if (await_answer(lab, MIN(lab->deadline, clock_now() + QUESTION_SECONDS)))
        return true;
    trial->hurried = true;
    if (!lab->trouble && await_answer(lab, lab->deadline))
        return true;
    return launch->child.pid && lab_has_effects(lab) &&
           await_answer(lab, clock_now() + GRACE_SECONDS);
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
    if (!get_answer(lab)) {
        lab->runs += trial->answer.runs;
        lab->is_over = true;
        return NULL;
    }
    struct answer answer = trial->answer;
    lab->runs += answer.runs;
    lab->effort += MIN(left, answer.effort + QUESTION_EFFORT + trial->script.beat_count / 4);
    lab->is_over = lab->effort == lab->most_effort || lab->trouble;
    show_progress(lab);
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
    if (!run && lab->trouble)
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
    replay->session->search->input_ended = !settings->reads_input;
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
