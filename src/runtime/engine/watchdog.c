#include "runtime/engine/watchdog.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/run.h"
#include "runtime/engine/stall.h"
#include "runtime/machine/hash.h"
#include "runtime/machine/kernel.h"
#include "runtime/machine/mappings.h"
#include "runtime/machine/pages.h"
#include "runtime/machine/snapshot.h"

#include <time.h>

enum {
    SLOW_TICK = 2000000,
    FAST_TICK = 40000, // while a loop is suspected
    FAST_TICKS = 32,   // how long suspicion lasts
    SAMPLES = 256,
    EAGER_MATCHES = 32,
    RED_ZONE_BYTES = 128,
    BUSY_SITE_BYTES = 256,
    MAX_UNRUN_ROUNDS = 8,
    CUES_AHEAD = 1 << 12,
    RESUME_FLAG = 1 << 16, // the processor clears it once an instruction has completed
    MAX_IDLE_STEPS = 64,   // that a preempted worker takes before its loop is tried again
};

#define BUSY_NANOSECONDS 1000000000ULL
#define ENDLESS_NANOSECONDS 60000000000ULL

static int timer;
static uint64_t period;
static uint32_t fast_ticks_left;
static enum verdict { CALM, SPINNING, BUSY, ENDLESS, BLOATED } verdict;

// What has been seen since the last step.
static struct {
    uint64_t position, since;
    uint32_t register_count, memory_count;
    uint64_t registers[SAMPLES], memories[SAMPLES];
} stretch;

// The last preemption by time alone, which was right if the worker soon takes a step of its own.
static uintptr_t busy_site;
static uint64_t busy_since;

// A fast tick counts from now, or the handler could leave the program no time.
static void set_period(uint64_t nanoseconds) {
    if (period == SLOW_TICK && nanoseconds == SLOW_TICK)
        return;
    period = nanoseconds;
    struct itimerspec setting = {{0, (long)nanoseconds}, {0, (long)nanoseconds}};
    KERNEL(timer_settime, timer, 0, &setting, NULL);
}

static bool has_cue(enum operation operation) {
    for (uint64_t i = 0; i < job->cue_count; i++)
        if (job->cues[i].operation == (int32_t)operation)
            return true;
    return false;
}

// Whether a replay's next step for the running worker is known to be one of its own.
static bool is_cued_to_go_on(void) {
    choice own = choice_make(CHOICE_WORKER, worker_seat(engine.current));
    uint64_t end = lesser(job->cue_count, engine.choice_count + CUES_AHEAD);
    for (uint64_t i = engine.choice_count; !engine.solitude && i < end; i++)
        if (job->cues[i].choice == own)
            return job->cues[i].operation >= 0 && job->cues[i].operation != OP_SPIN;
    return false;
}

// A debugger cannot step while ticks keep coming, so it gets as few as the replay allows.
void watchdog_start(void) {
    bool needs_real_time = !plan.debugger || has_cue(OP_RETRY);
    timer = -1;
    if (!needs_real_time && !has_cue(OP_SPIN))
        return;
    clockid_t clock = needs_real_time ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = WATCHDOG_SIGNAL};
    long result = KERNEL(timer_create, clock, &event, &timer);
    if (result < 0)
        link_break("cannot create a timer", result);
    period = 0;
    set_period(SLOW_TICK);
}

void watchdog_stop(void) {
    KERNEL(timer_delete, timer);
}

// Time that the thread has really run, which neither a loaded machine nor a debugger adds to.
static uint64_t processor_time(void) {
    return kernel_read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

static bool recurs(uint64_t *samples, uint32_t *count, uint64_t hash) {
    for (uint32_t i = 0; i < lesser(*count, SAMPLES); i++)
        if (samples[i] == hash)
            return true;
    samples[(*count)++ % SAMPLES] = hash;
    return false;
}

static uint64_t hash_registers(const ucontext_t *context) {
    uintptr_t general = (uintptr_t)context->uc_mcontext.gregs;
    uintptr_t vector = (uintptr_t)context->uc_mcontext.fpregs->_st;
    uint64_t hash = hash_span((struct span){general, general + (REG_RIP + 1) * sizeof(greg_t)}, 0);
    return hash_span((struct span){vector, (uintptr_t)(context->uc_mcontext.fpregs->_xmm + 16)},
                     hash);
}

static uint64_t hash_memory(const ucontext_t *context) {
    uint64_t hash = snapshot_hash() + mappings_hash();
    FOR_EACH_SEAT (seat, &engine_sets.live) {
        const struct fiber *fiber = &workers[seat].fiber;
        uintptr_t top = &workers[seat] == engine.current
                            ? (uintptr_t)context->uc_mcontext.gregs[REG_RSP] - RED_ZONE_BYTES
                            : fiber->context;
        hash = fiber_hash(fiber, top, hash);
    }
    return hash;
}

static bool is_spinning(const ucontext_t *context) {
    uint64_t hash = hash_registers(context);
    // Hashing memory is slow, so a loop that keeps changing it is looked at less and less often.
    static uint32_t matches;
    if (!stretch.register_count)
        matches = 0;
    if (!recurs(stretch.registers, &stretch.register_count, hash))
        return false;
    if (++matches == 1)
        fast_ticks_left = FAST_TICKS;
    if (matches > EAGER_MATCHES && matches % 256 > EAGER_MATCHES / 2)
        return false;
    return recurs(stretch.memories, &stretch.memory_count, hash_memory(context));
}

static bool is_near(uintptr_t site, uintptr_t other) {
    return site - other + BUSY_SITE_BYTES < 2UL * BUSY_SITE_BYTES;
}

static bool is_known_busy(uintptr_t site) {
    for (size_t i = 0; i < MAX_BUSY_SITES && search->busy_sites[i]; i++)
        if (is_near(site, search->busy_sites[i]))
            return true;
    return false;
}

static void learn_busy_site(void) {
    for (size_t i = 0; i < MAX_BUSY_SITES && !is_known_busy(busy_site); i++)
        atomic_compare_exchange_strong(&search->busy_sites[i], &(uintptr_t){0}, busy_site);
}

static bool has_ready_rival(void) {
    return seats_count(&engine_sets.ready) > 1 || seats_count(&engine_sets.interrupted);
}

static bool has_rivals(void) {
    return has_ready_rival() || clock_has_deadlines() || host.listen(0, false) == OUTSIDE_ARRIVED;
}

static bool is_bloated(void) {
    return plan.max_memory && pages_peak_bytes() > plan.max_memory && !run_is_detached();
}

static void judge(const ucontext_t *context) {
    uintptr_t site = context->uc_mcontext.gregs[REG_RIP];
    if (!engine.muted && !span_contains(layout_runtime(), site) && is_bloated()) {
        verdict = BLOATED;
        return;
    }
    uint64_t position = hash_pair(job->tally.schedules, engine.choice_count + engine.solitude);
    if (position != stretch.position) {
        if (busy_site && engine.current->step.operation != OP_SPIN &&
            processor_time() - busy_since < BUSY_NANOSECONDS / 16)
            learn_busy_site();
        stretch.position = position;
        stretch.register_count = stretch.memory_count = 0;
        stretch.since = 0;
        return;
    }
    if (engine.muted || (plan.debugger && is_cued_to_go_on()) ||
        span_contains(layout_runtime(), site))
        return;
    uint64_t now = processor_time();
    if (!stretch.since)
        stretch.since = now;
    bool is_suspect = is_known_busy(site) || (is_near(site, busy_site) && has_ready_rival());
    if (is_spinning(context))
        verdict = SPINNING;
    else if ((now - stretch.since > BUSY_NANOSECONDS || is_suspect) && has_rivals())
        verdict = BUSY;
    else if (now - stretch.since > ENDLESS_NANOSECONDS && !run_is_detached())
        verdict = ENDLESS;
}

bool watchdog_tick(const siginfo_t *info, void *context) {
    if (info->si_code != SI_TIMER)
        return false;
    // A worker that has not run since the last tick is in the same state, and yet is not spinning.
    greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
    if (!(*flags & RESUME_FLAG) && (job->outcome.ending == ENDING_RUNNING || run_is_detached()))
        judge(context);
    *flags |= RESUME_FLAG;
    if (verdict != CALM) {
        // This handler is on the signal stack, which all fibers share. SIGSYS is blocked until it
        // returns, and then arrives on the worker's own.
        snapshot_unseal();
        kernel_raise(SIGSYS);
        fast_ticks_left = FAST_TICKS;
    }
    fast_ticks_left -= fast_ticks_left > 0;
    set_period(fast_ticks_left ? FAST_TICK : SLOW_TICK);
    return true;
}

// Real time must not reach the worker's stack, where it would look like progress.
static NOINLINE bool is_endless(void) {
    static uint64_t run, total;
    if (run != job->tally.schedules)
        total = 0;
    run = job->tally.schedules;
    total += processor_time() - stretch.since + period;
    return total > ENDLESS_NANOSECONDS && !run_is_detached();
}

// Nothing repeats, so no probe will stand up for the others, or move the clock, and a return to the
// loop may cost another second.
static NOINLINE void step_aside(uintptr_t site) {
    run_caveat(CAVEAT_BUSY, "");
    stall_stay_fair();
    if (run_is_detached())
        clock_spend(BUSY_NANOSECONDS);
    else if (!has_ready_rival())
        clock_pass(BUSY_NANOSECONDS);
    uint32_t steps = 0;
    do {
        stall_note_progress();
        engine_step(OP_SPIN, 0, site + 1);
    } while (has_ready_rival() && ++steps < MAX_IDLE_STEPS);
    busy_site = site;
    busy_since = processor_time();
}

static bool has_other_stepped(uint64_t since) {
    for (uint64_t i = since; i < engine.choice_count; i++)
        if (choice_kind(job->choices[i]) == CHOICE_WORKER &&
            choice_value(job->choices[i]) != worker_seat(engine.current))
            return true;
    return false;
}

// Until something else happens the loop would only go round again, so a few rounds go unrun.
static NOINLINE void keep_spinning(uintptr_t site) {
    static struct { // not on the stack, where they would look like progress
        uint64_t since;
        uint32_t rounds;
    } spinners[MAX_SEATS];
    __typeof__(*spinners) *own = &spinners[worker_seat(engine.current)];
    engine_commence();
    engine_leave_solitude();
    run_caveat(CAVEAT_SPIN, "");
    for (own->rounds = 0; own->rounds < MAX_UNRUN_ROUNDS; own->rounds++) {
        own->since = engine.choice_count;
        stall_suspect(OP_SPIN);
        engine_announce(OP_SPIN, 0, site + 1);
        engine_schedule();
        if ((engine.current->wake && engine_take_wake()) || has_other_stepped(own->since))
            break;
    }
}

bool watchdog_preempt(void *context) {
    uintptr_t site = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    enum verdict taken = verdict;
    verdict = CALM;
    if (taken == SPINNING) {
        keep_spinning(site);
    } else if (taken == BUSY && !is_endless()) {
        step_aside(site);
    } else if (taken == BLOATED) {
        snapshot_taint();
        run_abandon(CAVEAT_BLOATED);
    } else if (taken != CALM) {
        run_abandon(CAVEAT_ENDLESS);
    }
    return taken != CALM;
}
