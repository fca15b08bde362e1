#include "runtime/strategy/exhaustive/cycles.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/stall.h"
#include "runtime/machine/mappings.h"
#include "runtime/machine/snapshot.h"
#include "runtime/strategy/exhaustive/frontier.h"

enum {
    SAMPLES = 64,
    // A loop that counts its rounds, or sleeps, never repeats. It is given up after this many reads
    // of what it has just read, where giving way counts as several.
    MAX_IDLENESS = 256,
    GIVING_WAY = 8,
    RECENT_OBJECTS = 4,
};

uint32_t cycles_streak;

static struct {
    uint32_t sample_count, idleness;
    struct state {
        uint64_t own, whole; // hashes of the worker and of the program; the second may be 0
        uintptr_t site;
    } samples[SAMPLES];
    uintptr_t recent[RECENT_OBJECTS];
} streak;

// Each worker's registers, as they were when it announced its step.
static uint64_t registers[MAX_SEATS];

void cycles_begin_run(void) {
    cycles_streak = streak.sample_count = streak.idleness = 0;
    engine.wants_care = lessons_cover(SUBJECT_SPIN);
}

static bool is_spin_site(uintptr_t site) {
    return lessons_cover(SUBJECT_SPIN) && lessons_next(lesson_key(SUBJECT_SPIN, site), NULL);
}

static uint64_t hash_memory(void) {
    return snapshot_hash() + mappings_hash() + hash_pair(clock_state.now, engine.portrait.inboxes);
}

// This needs every waiting worker to have been set aside with care.
static uint64_t hash_program(const struct worker *worker) {
    uint64_t hash = hash_pair(hash_memory() + registers[worker_seat(worker)], engine.spurious_left);
    FOR_EACH_SEAT (seat, &engine_sets.live) {
        const struct worker *other = &workers[seat];
        hash = hash_pair(hash, (uintptr_t)other->queue + seats_has(&engine_sets.ready, seat));
        if (other->step.operation != OP_START)
            hash = fiber_hash(&other->fiber, other->frame, hash);
    }
    return hash;
}

static void add_sample(struct state sample) {
    streak.samples[streak.sample_count++ % SAMPLES] = sample;
}

static bool closes_known_cycle(const struct worker *worker) {
    uint64_t hash = hash_program(worker);
    for (uint32_t i = 0; i < lesser(streak.sample_count, SAMPLES); i++)
        if (!streak.samples[i].own && streak.samples[i].whole == hash)
            return true;
    add_sample((struct state){.whole = hash, .site = worker->step.site});
    return false;
}

static void look_for_new_cycle(const struct worker *worker) {
    struct state sample = {fiber_hash(&worker->fiber, worker->fiber.context, 0), 0,
                           worker->step.site};
    for (uint32_t age = 1; age <= lesser(streak.sample_count, SAMPLES); age++) {
        const struct state *earlier = &streak.samples[(streak.sample_count - age) % SAMPLES];
        if (earlier->own != sample.own)
            continue;
        sample.whole = hash_memory();
        for (; earlier->whole == sample.whole && age > 0; age--)
            lessons_learn(lesson_key(SUBJECT_SPIN,
                                     streak.samples[(streak.sample_count - age) % SAMPLES].site),
                          (struct touch){0});
        break;
    }
    add_sample(sample);
}

static bool has_idled_enough(const struct step *step) {
    bool rereads = false;
    for (size_t i = 0; i < RECENT_OBJECTS; i++)
        rereads |= streak.recent[i] == step->object;
    streak.recent[cycles_streak % RECENT_OBJECTS] = step->object;
    if (step->operation == OP_SPIN)
        return true;
    if (operation_gives_way(step->operation))
        streak.idleness += GIVING_WAY;
    else if (step->operation == OP_STORE || step->operation == OP_WRITE)
        streak.idleness = 0;
    else
        streak.idleness += rereads && operation_access(step->operation) == ACCESS_READ;
    return streak.idleness >= MAX_IDLENESS;
}

bool cycles_examine(void) {
    const struct worker *worker = engine.current;
    if (!engine.wants_care) { // so its registers are not where they can be seen
        engine.wants_care = true;
        engine_attend_soon();
        return false;
    }
    if (!seats_has(&engine_sets.live, worker_seat(worker)))
        return false;
    if (stall_state.saw_progress)
        streak.sample_count = 0;
    stall_state.saw_progress = false;
    registers[worker_seat(worker)] =
        hash_span((struct span){worker->fiber.context, worker->frame}, 0);
    if (is_spin_site(worker->step.site)) {
        if (closes_known_cycle(worker))
            return true;
    } else if (cycles_streak >= SUSPICIOUS_STREAK) {
        look_for_new_cycle(worker);
    }
    if (!has_idled_enough(&worker->step) && !lessons_were_learned())
        return false;
    if (!lessons_were_learned())
        frontier_note_gap(GAP_LOOP);
    return true;
}

void cycles_begin_streak(const struct worker *worker) {
    streak.sample_count = streak.idleness = 0;
    if (is_spin_site(worker->step.site))
        closes_known_cycle(worker);
    if (!lessons_cover(SUBJECT_SPIN)) {
        engine.wants_care = false;
        engine_attend_soon();
    }
}
