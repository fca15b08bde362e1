#include "runtime/engine/driver.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/order.h"
#include "runtime/engine/run.h"
#include "runtime/engine/stall.h"
#include "runtime/engine/story.h"
#include "runtime/machine/guard.h"
#include "runtime/machine/hash.h"
#include "runtime/machine/heap.h"
#include "runtime/machine/kernel.h"
#include "runtime/machine/mappings.h"
#include "runtime/machine/pages.h"
#include "runtime/machine/runner.h"
#include "runtime/machine/snapshot.h"
#include "runtime/machine/tls.h"
#include "runtime/machine/unwind.h"
#include "runtime/trial/trial.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

enum { MAX_CLAIM = 256 };

static uintptr_t origin, driver_context;

// Only this job writes its tally, so no atomic instruction is needed.
static void add(_Atomic uint64_t *count, uint64_t amount) {
    atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + amount,
                          memory_order_relaxed);
}

// Claims start small and shrink again near the end, so that slow programs keep every job busy.
static NOINLINE bool claim_schedules(void) {
    if (plan.trials) {
        trial_await_run();
        return true;
    }
    uint64_t left = plan.schedules - lesser(plan.schedules, search->claimed);
    uint64_t count = 1 + lesser(lesser(left, job->tally.schedules) / 8 / plan.jobs, MAX_CLAIM);
    if (strategy_is_exhaustive(plan.strategy) && plan.schedules != UINT64_MAX)
        count = 1; // a job may be left with no task to spend more on
    uint64_t first = atomic_fetch_add(&search->claimed, count);
    job->next_schedule = lesser(first, plan.schedules);
    job->claimed_end = lesser(first + count, plan.schedules);
    return first < plan.schedules;
}

static bool has_schedule(void) {
    return LIKELY(job->next_schedule < job->claimed_end) || claim_schedules();
}

bool driver_knows(uint64_t signature) {
    if (plan.trials)
        return true;
    for (size_t i = 0; plan.keep_going && i < MAX_SIGNATURES; i++) {
        uint64_t known = search->signatures[i];
        if (!known || known == signature)
            return known;
    }
    return plan.keep_going;
}

static bool is_new_failure(uint64_t signature) {
    if (plan.trials)
        return false;
    for (size_t i = 0; i < MAX_SIGNATURES; i++) {
        uint64_t known = 0;
        if (search->signatures[i] == signature)
            break;
        if (atomic_compare_exchange_strong(&search->signatures[i], &known, signature))
            return true;
        if (known == signature)
            break;
    }
    return !plan.keep_going;
}

static struct model current_model(void) {
    struct model model = plan.model;
    model.unlock_steps = engine.unlock_steps;
    model.fine_steps = engine.fine_steps;
    return model;
}

static NOINLINE void keep_passing_schedule(void) {
    memcpy(job->passing, job->choices, engine.choice_count * sizeof(choice));
    job->passing_count = engine.choice_count;
    job->passing_model = current_model();
    job->has_passed = true;
}

static void count_run(enum ending ending) {
    struct tally *tally = &job->tally;
    add(&tally->steps, engine.choice_count);
    add(&tally->interleaved, engine.created > 1);
    if (UNLIKELY(engine.created > tally->workers))
        tally->workers = engine.created;
    if (UNLIKELY(ending != ENDING_PASSED)) {
        add(&tally->failing, ending == ENDING_FAILED);
        add(&tally->cut, ending == ENDING_CUT);
        add(&tally->abandoned, ending == ENDING_ABANDONED);
    }
    uintptr_t log = (uintptr_t)job->choices;
    uint64_t hash = hash_span((struct span){log, log + engine.choice_count * sizeof(choice)}, 0);
    census_add(&job->distinct_schedules, hash);
    if (UNLIKELY(job->keep_digest))
        add(&tally->digest, hash_pair(hash, job->next_schedule));
    job->next_schedule++;
    add(&tally->schedules, 1);
    if (UNLIKELY(tally->schedules == 1))
        KERNEL(write, CHANNEL_FD_BELL, &(uint64_t){1}, sizeof(uint64_t));
}

// Publishes a run's outcome, and says whether the job goes on.
static bool report_run(void) {
    struct outcome *outcome = &job->outcome;
    outcome->choice_count = engine.choice_count;
    if (UNLIKELY(outcome->ending == ENDING_DISCARDED)) {
        add(&job->tally.discarded, 1);
        return true;
    }
    count_run(outcome->ending);
    if (LIKELY(outcome->ending == ENDING_PASSED && !plan.replay)) {
        if (UNLIKELY(!job->has_passed))
            keep_passing_schedule();
        return true;
    }
    if (!plan.replay && (outcome->ending != ENDING_FAILED || !is_new_failure(outcome->signature)))
        return true;
    outcome->model = current_model();
    unwind_list_modules();
    job->state = plan.replay ? JOB_FINISHED : JOB_FAILED;
    return false;
}

static void run_once(void) {
    job->outcome.ending = ENDING_RUNNING;
    job->output_length = job->input_length = 0;
    engine.unlock_steps =
        plan.model.unlock_steps || (search->unlock_steps && !link_follows_trace());
    uint64_t slice = (uint64_t)plan.shard << 48;
    engine.fine_steps = plan.model.fine_steps;
    if (UNLIKELY(order_listener))
        order_listener->begin_run();
    engine.strategy = strategy_begin_run(hash_pair(plan.seed, slice + job->next_schedule));
    if (UNLIKELY(plan.replay))
        story_begin();
    context_switch(&driver_context, origin);
    engine.muted = true;
    strategy_end_run();
    host.after_run(job->outcome.ending);
}

static bool reset(void) {
    if (UNLIKELY(plan.reset == RESET_FORK))
        return false;
    worker_drop_others(NULL);
    seats_clear(&engine_sets.vacant);
    seats_width = 1;
    engine_sets.ready.words[0] = engine_sets.live.words[0] = 1;
    mappings_undo();
    return snapshot_restore();
}

static _Noreturn void be_runner(void) {
    pages_open();
    host.after_fork();
    while (strategy_has_work() && has_schedule()) {
        run_once();
        if (!report_run() || !reset())
            kernel_exit(0);
    }
    job->state = JOB_FINISHED;
    kernel_exit(0);
}

// The runner could not speak for itself: it was killed, or it lost the runtime's handlers.
static void report_death(int status) {
    struct outcome *outcome = &job->outcome;
    bool was_killed = WIFSIGNALED(status);
    *outcome = (struct outcome){.ending = was_killed || status ? ENDING_FAILED : ENDING_PASSED,
                                .kind = was_killed ? FAILURE_CRASH : FAILURE_EXIT,
                                .worker = NO_WORKER,
                                .status = was_killed ? WTERMSIG(status) : WEXITSTATUS(status)};
    outcome->signature = hash_pair(status, 0) | 1;
    snprintf(outcome->message, sizeof outcome->message,
             was_killed ? "killed by signal %d" : "exited with status %d", outcome->status);
    report_run();
}

static _Noreturn void drive(void) {
    // Main's stack is not tracked, but every run needs the part that is in use now.
    if (span_contains(workers[0].fiber.stack, origin))
        snapshot_keep((void *)origin, workers[0].fiber.stack.end - origin);
    snapshot_keep(&engine, sizeof engine);
    snapshot_keep(&workers[0], sizeof workers[0]);
    snapshot_keep(&clock_state, sizeof clock_state);
    snapshot_keep(&stall_state, sizeof stall_state);
    heap_track();
    snapshot_take();
    if (plan.trials)
        trial_enter_program();
    if (plan.debugger)
        be_runner();
    while (job->state == JOB_RUNNING) {
        job->outcome.ending = ENDING_PASSED;
        add(&job->tally.forks, 1);
        int status = runner_run(be_runner);
        if (job->state == JOB_RUNNING && (job->outcome.ending == ENDING_RUNNING || status))
            report_death(status);
    }
    kernel_exit(0);
}

void engine_take_snapshot(void) {
    static _Alignas(16) char stack[256 << 10];
    engine.muted = true;
    guard_suspend(true);
    host.before_snapshot();
    tls_prepare();
    unwind_prepare();
    unwind_list_modules();
    guard_suspend(false);
    engine.muted = false;
    engine.commenced = true;
    context_switch(&origin, context_make((uintptr_t)stack + sizeof stack, drive));
}

void driver_resume(void) {
    // On the thread back end this thread does the rest, as the process is about to exit.
    if (engine.current != workers && !fibers_on_threads)
        fiber_set_thread_pointer(workers[0].fiber.thread_pointer);
    uintptr_t abandoned;
    context_switch(&abandoned, driver_context);
    __builtin_unreachable();
}
