#include "runtime/engine/watchdog.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/run.h"
#include "runtime/machine/hash.h"
#include "runtime/machine/kernel.h"
#include "runtime/machine/mappings.h"
#include "runtime/machine/snapshot.h"

#include <time.h>

enum {
    SLOW_TICK = 2000000,
    FAST_TICK = 40000, // while a loop is suspected
    FAST_TICKS = 32,   // how long suspicion lasts
    SAMPLES = 32,
    RED_ZONE_BYTES = 128,
    BUSY_SITE_BYTES = 256,
};

#define BUSY_NANOSECONDS 1000000000ULL
#define ENDLESS_NANOSECONDS 60000000000ULL

static int timer;
static uint64_t period;
static uint32_t fast_ticks_left;
static enum { CALM, SPINNING, BUSY, ENDLESS } verdict;

// What has been seen since the last step.
static struct {
    uint64_t position, since;
    uint32_t register_count, memory_count;
    uint64_t registers[SAMPLES], memories[SAMPLES];
} stretch;

// The last preemption by time alone, which was right if the worker soon takes a step of its own.
static uintptr_t busy_site;
static uint64_t busy_since;

static void set_period(uint64_t nanoseconds) {
    if (period == nanoseconds)
        return;
    period = nanoseconds;
    struct itimerspec setting = {{0, (long)nanoseconds}, {0, (long)nanoseconds}};
    KERNEL(timer_settime, timer, 0, &setting, NULL);
}

static bool replay_needs_watchdog(void) {
    for (uint64_t i = 0; i < job->cue_count; i++)
        if (job->cues[i].operation == OP_SPIN)
            return true;
    return false;
}

void watchdog_start(void) {
    if (plan.debugger && !replay_needs_watchdog())
        return;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = WATCHDOG_SIGNAL};
    long result = KERNEL(timer_create, CLOCK_MONOTONIC, &event, &timer);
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
    struct timespec time = {0};
    KERNEL(clock_gettime, CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000ULL + time.tv_nsec;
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

static uint64_t hash_memory(const ucontext_t *context, uint64_t hash) {
    hash += snapshot_hash() + mappings_hash();
    FOR_EACH_SEAT (seat, &engine_sets.live) {
        const struct fiber *fiber = &workers[seat].fiber;
        uintptr_t top = &workers[seat] == engine.current
                            ? (uintptr_t)context->uc_mcontext.gregs[REG_RSP] - RED_ZONE_BYTES
                            : fiber->context;
        if (span_contains(fiber->stack, top))
            hash = hash_span((struct span){top, fiber->stack.end}, hash);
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
    if (matches > SAMPLES && matches % 256 > SAMPLES / 2)
        return false;
    return recurs(stretch.memories, &stretch.memory_count, hash_memory(context, hash));
}

static bool is_known_busy(uintptr_t site) {
    for (size_t i = 0; i < MAX_BUSY_SITES && search->busy_sites[i]; i++)
        if (site - search->busy_sites[i] + BUSY_SITE_BYTES < 2UL * BUSY_SITE_BYTES)
            return true;
    return false;
}

static void learn_busy_site(void) {
    for (size_t i = 0; i < MAX_BUSY_SITES && !is_known_busy(busy_site); i++)
        atomic_compare_exchange_strong(&search->busy_sites[i], &(uintptr_t){0}, busy_site);
}

static void judge(const ucontext_t *context) {
    uintptr_t site = context->uc_mcontext.gregs[REG_RIP];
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
    if (engine.muted || span_contains(layout_runtime(), site))
        return;
    uint64_t now = processor_time();
    if (!stretch.since)
        stretch.since = now;
    bool has_rivals = engine.live_count > 1 || clock_has_deadlines() || run_is_detached();
    if (is_spinning(context))
        verdict = SPINNING;
    else if (has_rivals && (now - stretch.since > BUSY_NANOSECONDS || is_known_busy(site)))
        verdict = BUSY;
    else if (now - stretch.since > ENDLESS_NANOSECONDS)
        verdict = ENDLESS;
}

bool watchdog_tick(const siginfo_t *info, void *context) {
    if (info->si_code != SI_TIMER)
        return false;
    if (job->outcome.ending == ENDING_RUNNING || run_is_detached())
        judge(context);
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

bool watchdog_preempt(void *context) {
    static uint64_t busy_run, busy_total;
    if (verdict == CALM)
        return false;
    uintptr_t site = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    bool is_busy = verdict != SPINNING;
    if (busy_run != job->tally.schedules)
        busy_total = 0;
    busy_run = job->tally.schedules;
    busy_total += is_busy ? processor_time() - stretch.since + period : 0;
    bool is_endless = verdict == ENDLESS || busy_total > ENDLESS_NANOSECONDS;
    verdict = CALM;
    if (is_endless && !run_is_detached())
        run_abandon(CAVEAT_ENDLESS);
    run_caveat(is_busy ? CAVEAT_BUSY : CAVEAT_SPIN, "");
    if (is_busy) // nothing repeats, so no probe will move the clock for this loop
        clock_pass(BUSY_NANOSECONDS / 16);
    engine_yield(OP_SPIN, site + 1);
    busy_site = is_busy ? site : 0;
    busy_since = processor_time();
    return true;
}
