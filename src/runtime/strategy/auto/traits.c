#include "runtime/strategy/auto/traits.h"

#include "runtime/strategy/kit/pick.h"

enum { OBJECT_BITS = 10, PAIR_BITS = 12, EXACT_COUNTS = 32 };
enum { BYTES_BEFORE = 96, BYTES_AFTER = 160 }; // the start of a mutex

// In both tables, those that collide are taken for one.
static struct object {
    uint32_t run;
    uint32_t seat; // of the latest step on it
    uint64_t site; // of that step
    uint64_t value;
    uintptr_t locked; // its address, if that step locked it
} objects[1 << OBJECT_BITS];

static struct pair {
    uint32_t run;
    uint32_t count; // of the times that one site followed the other
} pairs[1 << PAIR_BITS];

static uint32_t run;
static uint64_t memory, observed;
static struct object *written; // by the latest step, if that was atomic

void traits_begin_run(void) {
    run++;
    memory = observed = 0;
    written = NULL;
}

static struct object *object_at(uintptr_t address) {
    struct object *object = &objects[layout_stable(address) * HASH_SPREAD >> (64 - OBJECT_BITS)];
    if (object->run != run)
        *object = (struct object){.run = run};
    return object;
}

static void note_value(struct archive *archive, struct object *object, uint64_t value) {
    value = hash_mix(value + (object - objects) * HASH_SPREAD);
    if (value == object->value)
        return;
    memory += value - object->value;
    object->value = value;
    archive_note(archive, TRAIT_VALUE, value);
    archive_note(archive, TRAIT_MEMORY, memory + observed);
}

// In a plain binary no access is seen, but what a mutex guards tends to lie beside it. The page is
// there, since the mutex has just been unlocked. Stacks hold leftovers from earlier runs.
static void note_surroundings(struct archive *archive, uintptr_t mutex) {
    struct object *object = object_at(mutex);
    if (object->locked != mutex || span_contains((struct span){LAYOUT_STACKS, LAYOUT_HEAP}, mutex))
        return;
    object->locked = 0;
    uintptr_t page = align_down(mutex, PAGE_BYTES), start = align_down(mutex, sizeof(uint64_t));
    uintptr_t begin = greater(page, start - BYTES_BEFORE);
    uintptr_t end = lesser(page + PAGE_BYTES, start + BYTES_AFTER);
    uint64_t hash = 0;
    for (const uint64_t *word = (const uint64_t *)begin; word < (const uint64_t *)end; word++)
        hash = (hash << 7 | hash >> 57) + layout_stable(*word);
    note_value(archive, object, hash);
}

static void note_effects(struct archive *archive) {
    const struct worker *worker = engine.current;
    if (written)
        note_value(archive, written, layout_stable(engine.atomic_value));
    const struct portrait *portrait = &worker->portrait;
    if (engine.portrait.observed != observed) {
        observed = engine.portrait.observed;
        archive_note(archive, TRAIT_VALUE, worker->name + portrait->observed * HASH_SPREAD);
        archive_note(archive, TRAIT_MEMORY, memory + observed);
    }
    if (portrait->state | portrait->inbox)
        archive_note(archive, TRAIT_WORKER, portrait->state + portrait->inbox);
}

static void note_order(struct archive *archive, const struct worker *worker) {
    const struct step *step = &worker->step;
    struct object *object = object_at(step->object);
    uint64_t site = layout_stable(step->site);
    if (object->site && object->seat != worker_seat(worker)) {
        uint64_t hash = (object->site * HASH_SPREAD + site) * HASH_SPREAD;
        struct pair *pair = &pairs[hash >> (64 - PAIR_BITS)];
        *pair = (struct pair){run, pair->run == run ? pair->count + 1 : 1};
        if (pair->count <= EXACT_COUNTS || !(pair->count & (pair->count - 1)))
            archive_note(archive, TRAIT_ORDER, hash + pair->count);
    }
    object->site = site;
    object->seat = worker_seat(worker);
    object->locked = step->operation == OP_LOCK || step->operation == OP_UNLOCK ? step->object : 0;
    enum operation operation = step->operation;
    if (operation == OP_STORE || operation == OP_MODIFY || operation == OP_COMPARE)
        written = object;
}

void traits_watch(struct archive *archive, const struct worker *picked) {
    note_effects(archive);
    written = NULL;
    if (!picked)
        return;
    const struct step *announced = &engine.current->step;
    if (announced->operation == OP_RESUME && seats_has(&engine_sets.live, pick_last()))
        note_surroundings(archive, announced->object);
    if (step_contends(&picked->step))
        note_order(archive, picked);
}
