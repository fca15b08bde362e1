#include "runtime/engine/run.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/debugger.h"
#include "runtime/engine/driver.h"
#include "runtime/engine/order.h"
#include "runtime/engine/story.h"
#include "runtime/machine/hash.h"
#include "runtime/machine/kernel.h"
#include "runtime/machine/unwind.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SIGNATURE_FRAMES = 8 };

static bool is_detached;

void run_take_stack(struct stack *stack, uintptr_t fault) {
    struct step step = engine.current->step;
    engine.muted = true;
    engine_attend_soon();
    unwind_stack(stack, fault);
    engine.current->step = step;
    engine.muted = false;
}

static _Noreturn void end(enum ending ending) {
    job->outcome.ending = ending;
    if (UNLIKELY(plan.replay))
        story_end();
    if (UNLIKELY(plan.debugger))
        debugger_stop(ending);
    driver_resume();
}

void run_exit(int status) {
    if (UNLIKELY(is_detached))
        kernel_exit(status);
    if (UNLIKELY(status & 0xff))
        run_fail_at(FAILURE_EXIT, &(struct failure_place){.status = status & 0xff},
                    "exited with status %d", status & 0xff);
    engine_commence();
    end(ENDING_PASSED);
}

static bool is_collective(enum failure_kind kind) {
    return kind == FAILURE_DEADLOCK || kind == FAILURE_LIVELOCK || kind == FAILURE_LIVENESS;
}

static uint64_t signature_of(const struct outcome *outcome) {
    uint64_t place = 0;
    if (is_collective(outcome->kind) && !outcome->line) {
        // The set of sites, however many workers stand at each. Spinners stand anywhere.
        FOR_EACH_SEAT (seat, &engine_sets.live)
            if (outcome->kind == FAILURE_DEADLOCK)
                place |= 1ULL << hash_pair(workers[seat].step.site, 0) % 64;
    } else if (outcome->line) {
        uintptr_t file = (uintptr_t)outcome->file;
        place = hash_span((struct span){file, file + strlen(outcome->file)}, outcome->line);
    } else if (outcome->kind != FAILURE_EXIT) {
        for (uint32_t i = 0; i < lesser(outcome->stack.depth, SIGNATURE_FRAMES); i++)
            place = hash_pair(place, outcome->stack.frames[i]);
    }
    return hash_pair(place, (uint64_t)outcome->kind << 32 | (uint32_t)outcome->status) | 1;
}

static PRINTF(3, 0) _Noreturn void fail(enum failure_kind kind, const struct failure_place *place,
                                        const char *format, va_list arguments) {
    if (is_detached)
        kernel_die(kind == FAILURE_CRASH && place->status ? place->status : SIGABRT);
    engine_commence();
    struct outcome *outcome = &job->outcome;
    vsnprintf(outcome->message, sizeof outcome->message, format, arguments);
    snprintf(outcome->file, sizeof outcome->file, "%s", place->file ? place->file : "");
    outcome->kind = kind;
    outcome->line = place->line;
    outcome->status = place->status;
    outcome->worker = is_collective(kind) ? NO_WORKER : (int32_t)engine.current->serial;
    outcome->stack.depth = 0;
    // Unwinding costs more than a short run, so a failure that is only counted goes without.
    bool needs_stack = !is_collective(kind) && kind != FAILURE_EXIT && !place->line;
    if (needs_stack)
        run_take_stack(&outcome->stack, place->fault);
    outcome->signature = signature_of(outcome);
    if (!needs_stack && !is_collective(kind) && !driver_knows(outcome->signature))
        run_take_stack(&outcome->stack, place->fault);
    end(ENDING_FAILED);
}

void run_fail(enum failure_kind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail(kind, &(struct failure_place){0}, format, arguments);
    va_end(arguments);
}

void run_fail_at(enum failure_kind kind, const struct failure_place *place, const char *format,
                 ...) {
    va_list arguments;
    va_start(arguments, format);
    fail(kind, place, format, arguments);
    va_end(arguments);
}

void run_cut(void) {
    if (is_detached) // its log has run out, and nobody will read why
        kernel_die(SIGKILL);
    engine_commence();
    end(ENDING_CUT);
}

void run_abandon(enum caveat_kind reason) {
    if (is_detached)
        kernel_die(SIGKILL);
    engine_commence();
    run_caveat(reason, "");
    end(ENDING_ABANDONED);
}

void run_discard(void) {
    end(ENDING_DISCARDED);
}

void run_diverge(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(job->outcome.message, sizeof job->outcome.message, format, arguments);
    va_end(arguments);
    end(ENDING_DIVERGED);
}

void run_caveat(enum caveat_kind kind, const char *detail) {
    struct caveat *caveat = &job->caveats[kind];
    if (caveat->raised || is_detached)
        return;
    snprintf(caveat->detail, sizeof caveat->detail, "%s", detail);
    if (engine.commenced) {
        run_take_stack(&caveat->stack, 0);
        unwind_list_modules();
    }
    caveat->raised = true;
}

void run_detach(void) {
    is_detached = true;
    link_sever();
    fiber_forget_carriers();
    worker_drop_others(engine.current);
    plan.replay = plan.debugger = false;
    plan.forward_output = true;
    plan.model.max_steps = MAX_STEPS;
    plan.model.patience = NEVER;
    engine.strategy = &strategy_random;
    footprint_listener = NULL;
    engine.spurious_left = 0;
    clock_state.allowance = 0;
    clock_stop(false);
}

bool run_is_detached(void) {
    return is_detached;
}
