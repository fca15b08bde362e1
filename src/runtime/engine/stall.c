#include "runtime/engine/stall.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/run.h"
#include "runtime/engine/story.h"
#include "runtime/machine/hash.h"
#include "runtime/machine/mappings.h"
#include "runtime/machine/snapshot.h"

#include <string.h>

enum {
    FIRST_PROBE = 2048,
    SUSPICION = 128,  // how many choices sooner a yield brings the next probe
    SPIN_WEIGHT = 32, // a loop that the watchdog saw repeat is worth this many repeated steps
    STATE_SLOTS = 1 << 16,
    MAX_NEW_STATES = STATE_SLOTS / 2,
    MEMORY_SAMPLES = 16,
    FIRST_LEAP = 16000,
    LIVELOCK_ROUNDS = 512,
};

struct stall_search stall_state = {.next_probe = FIRST_PROBE, .leap = FIRST_LEAP};

// A round ends when workers have repeated themselves for long enough. Any new state starts it anew.
static struct {
    uint32_t number; // marks this probe's slots in `states`
    uint32_t new_states, repeats, rounds, unfair_rounds;
    uint32_t sample_count;
    uint64_t samples[MEMORY_SAMPLES];
    struct seats stepped, runnable;
} probe;

static struct { uint32_t probe, check; } states[STATE_SLOTS];

void stall_suspect(enum operation operation) {
    if (engine.solitude)
        return;
    uint64_t sooner = operation == OP_SPIN ? NEVER : SUSPICION;
    stall_state.next_probe -= lesser(sooner, stall_state.next_probe);
    engine.attention = lesser(engine.attention, stall_state.next_probe);
}

static uint64_t hash_worker(const struct worker *worker, uint64_t seed) {
    struct span stack = {worker->fiber.context, worker->fiber.stack.end};
    if (!span_contains(worker->fiber.stack, stack.begin)) // a stack that the program switched to
        stack.end = align_up(stack.begin + 1, PAGE_BYTES);
    return hash_span(stack, seed);
}

static bool is_new_state(const struct worker *worker) {
    uint64_t hash = hash_worker(worker, worker->serial);
    for (size_t slot = hash % STATE_SLOTS;; slot = (slot + 1) % STATE_SLOTS) {
        if (states[slot].probe != probe.number) {
            states[slot].probe = probe.number;
            states[slot].check = hash >> 32;
            return true;
        }
        if (states[slot].check == hash >> 32)
            return false;
    }
}

// The stacks of the workers that step are in their states, which need not recur all together.
static bool memory_repeats(void) {
    uint64_t hash = snapshot_hash() + mappings_hash();
    FOR_EACH_SEAT (seat, &engine_sets.live)
        if (!seats_has(&probe.stepped, seat))
            hash = hash_worker(&workers[seat], hash);
    for (uint32_t i = 0; i < probe.sample_count; i++)
        if (probe.samples[i] == hash)
            return true;
    probe.samples[probe.sample_count++] = hash;
    return false;
}

static void forget_cycle(void) {
    probe.repeats = probe.rounds = probe.sample_count = 0;
    memset(probe.stepped.words, 0, seats_width * sizeof(uint64_t));
    memset(probe.runnable.words, 0, seats_width * sizeof(uint64_t));
}

static void forget_states(void) {
    probe.number++;
    probe.new_states = probe.unfair_rounds = 0;
    forget_cycle();
}

// A cycle is all there is only if no clock, sleeper or outsider can break it.
static int judge_cycle(void) {
    bool awaits_time = clock_state.readings || clock_state.alarms ||
                       !seats_include(&probe.stepped, &engine_sets.timed);
    if (awaits_time)
        return STALL_WAITING;
    if (host.listen(0, false) == OUTSIDE_NONE)
        return ++probe.rounds < LIVELOCK_ROUNDS ? -1 : STALL_LIVELOCK;
    if (stall_state.leap > plan.model.patience)
        run_abandon(CAVEAT_ABANDONED);
    return STALL_WAITING;
}

// Returns a conclusion, or -1.
static int observe(void) {
    const struct worker *worker = engine.current;
    if (stall_state.saw_progress || !seats_has(&engine_sets.live, worker_seat(worker)))
        return STALL_NONE;
    if (is_new_state(worker)) {
        forget_cycle();
        // Longer runs can afford to look for longer cycles.
        uint64_t limit = 24 + 8 * (uint64_t)engine.live_count + engine.choice_count / 256;
        return ++probe.new_states < lesser(limit, MAX_NEW_STATES) ? -1 : STALL_NONE;
    }
    seats_add(&probe.stepped, worker_seat(worker));
    seats_add_all(&probe.runnable, &engine_sets.ready);
    probe.repeats += worker->step.operation == OP_SPIN ? SPIN_WEIGHT : 1;
    if (probe.repeats < 4 + 4 * seats_count(&probe.runnable))
        return -1;
    probe.repeats = 0;
    stall_state.saw_cycle = true;
    if (!seats_include(&probe.stepped, &probe.runnable))
        return ++probe.unfair_rounds < LIVELOCK_ROUNDS ? -1 : STALL_NONE;
    if (memory_repeats())
        return judge_cycle();
    return probe.sample_count < MEMORY_SAMPLES ? -1 : STALL_NONE;
}

// The clock moves by leaps that grow, so a far deadline takes more evidence than a near one. A loop
// that watches the clock has its deadline to itself, and is overshot by a quarter at most.
static void let_time_pass(void) {
    uint64_t leap = stall_state.leap, before = clock_now();
    clock_pass(leap);
    if (clock_now() - before < leap)
        stall_state.leap = FIRST_LEAP;
    else if (leap < NEVER >> 8)
        stall_state.leap += clock_state.readings ? leap / 4 : leap;
    if (clock_state.readings)
        forget_states();
    clock_state.readings = 0;
}

static void conclude(enum stall conclusion) {
    choice entry = choice_make(CHOICE_STALL, conclusion);
    if (plan.replay)
        story_add_choice(entry);
    engine_log(entry);
    switch (conclusion) {
    case STALL_PROBE:
        forget_states();
        stall_state.is_probing = true;
        stall_state.saw_progress = false;
        clock_state.readings = 0;
        clock_stop(true);
        break;
    case STALL_NONE: {
        uint64_t pause = stall_state.saw_cycle ? 16 : greater(FIRST_PROBE, engine.choice_count / 4);
        stall_state =
            (struct stall_search){.next_probe = engine.choice_count + pause, .leap = FIRST_LEAP};
        clock_stop(false);
        break;
    }
    case STALL_WAITING:
        let_time_pass();
        break;
    case STALL_LIVELOCK:
        run_fail(FAILURE_LIVELOCK, "livelock: every thread that can run goes round the same loop");
    }
}

void stall_review(void) {
    int conclusion = -1;
    if (engine.strategy->recall_stall)
        conclusion = engine.strategy->recall_stall();
    else if (stall_state.is_probing)
        conclusion = observe();
    else if (engine.choice_count >= stall_state.next_probe)
        conclusion = STALL_PROBE;
    if (conclusion >= 0)
        conclude(conclusion);
}
