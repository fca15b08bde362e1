#include "runtime/engine/stall.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/run.h"
#include "runtime/engine/story.h"
#include "runtime/machine/cycles.h"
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
    SLOW_ROUND_WEIGHT = 8, // for one that waited for every sleeper, or for the watchdog
    MAX_MISSES = 64,
    REST_FACTOR = 8, // a fruitless probe is followed by this many steps for each new state it saw
    TIME_SLOTS = 1 << 12,
    LATE_HURRY = 40000000, // choices after which the clock is hurried, under the default step limit
    EARLY_HURRY = 1 << 17, // and once the search knows that runs get that far
};

struct stall_search stall_state = {.next_probe = FIRST_PROBE, .leap = FIRST_LEAP};

// A round ends when workers have repeated themselves for long enough. Any new state starts it anew.
static struct {
    uint32_t number; // marks this probe's slots in `states`
    uint32_t new_states, repeats, rounds, unfair_rounds;
    uint32_t sample_count;
    uint64_t samples[MEMORY_SAMPLES];
    bool hurried;
    struct span times; // bounds those in `times`
    struct seats stepped, runnable;
    struct seats lately_stepped; // since the last round that counted towards a livelock
} probe;

static struct { uint32_t probe, check; } states[STATE_SLOTS];

// The times at which sleepers have gone to sleep and woken. They linger on the sleepers' stacks.
static struct {
    uint32_t probe;
    uint64_t time;
} times[TIME_SLOTS];

void stall_suspect(enum operation operation) {
    if (engine.solitude)
        return;
    stall_state.saw_cycle |= operation == OP_SPIN;
    if (operation == OP_SPIN)
        stall_state.next_probe = 0;
    else if (stall_state.next_probe > stall_state.rest_until)
        stall_state.next_probe -=
            lesser(SUSPICION, stall_state.next_probe - stall_state.rest_until);
    engine.attention = lesser(engine.attention, stall_state.next_probe);
}

void stall_note_miss(void) {
    if (seats_count(&engine_sets.ready) > 1 && ++stall_state.misses == MAX_MISSES)
        stall_stay_fair();
}

static void note_time(uint64_t time) {
    times[hash_mix(time) % TIME_SLOTS] = (__typeof__(*times)){probe.number, time};
    probe.times =
        (struct span){lesser(probe.times.begin, time), greater(probe.times.end, time + 1)};
}

static bool is_noted_time(uint64_t word) {
    if (word < probe.times.begin || word >= probe.times.end)
        return false;
    size_t slot = hash_mix(word) % TIME_SLOTS;
    return times[slot].probe == probe.number && times[slot].time == word;
}

static uint64_t hash_worker(const struct worker *worker, uint64_t seed) {
    struct span stack = {worker->fiber.context, worker->fiber.stack.end};
    if (!span_contains(worker->fiber.stack, stack.begin)) // a stack that the program switched to
        stack.end = align_up(stack.begin + 1, PAGE_BYTES);
    for (uintptr_t at = stack.begin; probe.times.end && at < stack.end; at += sizeof(uint64_t)) {
        if (is_noted_time(*(const uint64_t *)at)) {
            seed = hash_span((struct span){stack.begin, at}, seed);
            stack.begin = at + sizeof(uint64_t);
        }
    }
    return hash_span(stack, fiber_hash_storage(&worker->fiber, seed));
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
    memset(probe.lately_stepped.words, 0, seats_width * sizeof(uint64_t));
    memset(probe.runnable.words, 0, seats_width * sizeof(uint64_t));
}

static void forget_states(void) {
    probe.number++;
    probe.new_states = probe.unfair_rounds = 0;
    probe.times = (struct span){NEVER, 0};
    forget_cycle();
}

// A loop may watch the processor's own counter, so the last rounds must not read that.
static int count_round(void) {
    seats_clear(&probe.lately_stepped);
    bool is_slow = seats_count(&engine_sets.timed) || engine.current->step.operation == OP_SPIN;
    probe.rounds += is_slow ? SLOW_ROUND_WEIGHT : 1;
    if (probe.rounds >= LIVELOCK_ROUNDS / 2)
        cycles_forbid();
    return probe.rounds < LIVELOCK_ROUNDS ? -1 : STALL_LIVELOCK;
}

// A cycle is all there is only if no clock, sleeper or outsider can break it.
static int judge_cycle(void) {
    bool awaits_time = clock_state.readings || clock_state.alarms ||
                       !seats_include(&probe.lately_stepped, &engine_sets.timed);
    if (awaits_time)
        return STALL_WAITING;
    enum outside outside = host.listen(0, false);
    if (outside == OUTSIDE_NONE)
        return count_round();
    if (stall_state.leap > clock_patience(outside))
        run_abandon(CAVEAT_ABANDONED);
    return STALL_WAITING;
}

// Returns a conclusion, or -1.
static int observe(void) {
    const struct worker *worker = engine.current;
    if (stall_state.saw_progress || !seats_has(&engine_sets.live, worker_seat(worker)))
        return STALL_NONE;
    if (seats_has(&engine_sets.timed, worker_seat(worker))) {
        note_time(clock_now());
        note_time(worker->deadline);
    }
    if (is_new_state(worker)) {
        forget_cycle();
        // Longer runs can afford to look for longer cycles.
        uint64_t limit = 24 + 8 * (uint64_t)engine.live_count + engine.choice_count / 256;
        return ++probe.new_states < lesser(limit, MAX_NEW_STATES) ? -1 : STALL_NONE;
    }
    seats_add(&probe.stepped, worker_seat(worker));
    seats_add(&probe.lately_stepped, worker_seat(worker));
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

static uint64_t hurry_threshold(void) {
    return search->hurries ? EARLY_HURRY : greater(LATE_HURRY, plan.model.max_steps / 5 * 4);
}

// Workers that count their rounds until a deadline cannot be told from ones that work against a
// timeout. Time passes for them only if the run would otherwise be cut, and to one deadline a
// probe.
static int give_up(void) {
    bool reached_deadline = probe.hurried && stall_state.leap == FIRST_LEAP;
    if (engine.choice_count < hurry_threshold() || reached_deadline ||
        !(clock_state.readings || clock_has_deadlines()))
        return STALL_NONE;
    search->hurries = probe.hurried = true;
    run_caveat(CAVEAT_HURRIED, "");
    return STALL_WAITING;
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
    if (conclusion != STALL_WAITING)
        cycles_allow();
    switch (conclusion) {
    case STALL_PROBE:
        probe.hurried = false;
        forget_states();
        stall_state.is_probing = true;
        stall_state.saw_progress = false;
        clock_state.readings = 0;
        clock_stop(true);
        break;
    case STALL_NONE: {
        uint64_t pause = stall_state.saw_cycle ? 16 : greater(FIRST_PROBE, engine.choice_count / 4);
        if (engine.choice_count < hurry_threshold())
            pause = lesser(pause, hurry_threshold() - engine.choice_count);
        stall_state.next_probe = engine.choice_count + pause;
        stall_state.rest_until = engine.choice_count + REST_FACTOR * (uint64_t)probe.new_states;
        stall_state.leap = FIRST_LEAP;
        stall_state.is_probing = stall_state.saw_cycle = false;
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

static int decide(void) {
    if (engine.strategy->recall_stall)
        return engine.strategy->recall_stall();
    if (!stall_state.is_probing)
        return engine.choice_count >= stall_state.next_probe ? STALL_PROBE : -1;
    int conclusion = observe();
    return conclusion == STALL_NONE ? give_up() : conclusion;
}

void stall_review(void) {
    int conclusion = decide();
    if (conclusion >= 0)
        conclude(conclusion);
}
