#include "runtime/trial/trial.h"

#include "runtime/machine/kernel.h"
#include "runtime/trial/marks.h"
#include "runtime/trial/take.h"

#include <linux/futex.h>

static uint32_t record_worker(const struct seats *enabled) {
    return take_add_step(strategy_replay.pick_worker(enabled));
}

static uint32_t record_value(enum choice_kind kind, uint32_t count) {
    uint32_t value = strategy_replay.pick_value(kind, count);
    if (kind == CHOICE_DATA && !trial->question.unmarked)
        marks_value(SOURCE_CHOOSE, value);
    return take_add_value(kind, value);
}

static int record_stall(void) {
    return strategy_replay.recall_stall();
}

static const struct strategy recorder = {
    .pick_worker = record_worker,
    .pick_value = record_value,
    .worker_added = take_add_worker,
    .end_run = trial_end_run,
    .recall_stall = record_stall,
};

const struct strategy *trial_begin_run(void) {
    static bool is_new_runner = true;
    strategy_generator = hash_pair(trial->question.seed, trial->answer.runs++);
    trial->answer.effort += RUN_EFFORT + (is_new_runner ? FORK_EFFORT : 0);
    is_new_runner = false;
    take_begin();
    return trial->question.method == METHOD_RECORD ? &recorder : strategy_guided.begin_run(NULL);
}

static bool was_stuck_at(uintptr_t site) {
    for (uint32_t i = 0; i < trial->wanted.site_count; i++)
        if (trial->wanted.sites[i] == site)
            return true;
    return false;
}

static void want_this_failure(void) {
    struct wanted *wanted = &trial->wanted;
    wanted->signature = job->outcome.signature;
    wanted->is_deadlock = job->outcome.kind == FAILURE_DEADLOCK;
    wanted->site_count = 0;
    FOR_EACH_SEAT (seat, &engine_sets.live)
        if (wanted->site_count < MAX_STUCK_SITES && !was_stuck_at(workers[seat].step.site))
            wanted->sites[wanted->site_count++] = workers[seat].step.site;
}

static bool is_same_failure(void) {
    if (!trial->wanted.is_deadlock || job->outcome.kind != FAILURE_DEADLOCK)
        return job->outcome.signature == trial->wanted.signature;
    FOR_EACH_SEAT (seat, &engine_sets.live)
        if (!was_stuck_at(workers[seat].step.site))
            return false;
    return true;
}

static bool meets_goal(void) {
    const struct question *question = &trial->question;
    const struct outcome *outcome = &job->outcome;
    switch (question->goal) {
    case GOAL_SAME_FAILURE:
        return outcome->ending == ENDING_FAILED && is_same_failure() && !take_is_hopeless();
    case GOAL_SAME_KIND:
        return outcome->ending == ENDING_FAILED && outcome->kind == question->kind;
    case GOAL_PASS:
        return outcome->ending == ENDING_PASSED;
    default:
        return true;
    }
}

void trial_end_run(void) {
    bool failed = job->outcome.ending == ENDING_FAILED;
    if (failed && trial->question.method == METHOD_RECORD)
        want_this_failure();
    if (job->outcome.ending == ENDING_ABANDONED)
        trial->answer.effort += WAIT_EFFORT;
    if (job->caveats[CAVEAT_CHILD].raised) // what a child does to files is not seen
        search->has_effects = true;
    trial->answer.found = meets_goal();
    trial->answer.ending = job->outcome.ending;
    trial->answer.kind = job->outcome.kind;
    trial->answer.effort += engine.choice_count + WORKER_EFFORT * engine.created +
                            (failed && job->outcome.stack.depth ? UNWIND_EFFORT : 0);
}

static bool is_settled(void) {
    const struct answer *answer = &trial->answer;
    return answer->found || answer->runs >= trial->question.runs ||
           answer->effort >= trial->question.effort || trial->hurried;
}

void trial_enter_program(void) {
    trial->answer.runs -= trial->is_running && trial->answer.runs;
}

void trial_await_run(void) {
    if (trial->is_running) {
        if (!is_settled())
            return;
        trial->is_running = false;
        trial->answered++;
        KERNEL(write, CHANNEL_FD_BELL, &(uint64_t){1}, sizeof(uint64_t));
    }
    for (uint32_t answered; (answered = trial->answered) == trial->asked;)
        KERNEL(futex, &trial->asked, FUTEX_WAIT, answered, NULL);
    trial->answer = (struct answer){0};
    trial->is_running = true;
}
