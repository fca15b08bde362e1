#include "tool/trace/asides.h"

struct asides {
    struct trace *trace;
    struct tables *tables;
    const struct story *story;
    uint64_t next, end;
    GHashTable *uses; // from an address to flags, and the first worker to access it above them
};

enum { SEEN = 1, SHARED = 2, WRITTEN = 4, USE_BITS = 3 };
enum { LONGEST_RANGE = 128 };

static const struct aside *aside_at(const struct asides *asides, uint64_t number) {
    return &asides->story->asides[number % MAX_ASIDES];
}

static bool is_access(const struct event *event) {
    return event->step.operation == OP_READ || event->step.operation == OP_WRITE ||
           event->step.operation == OP_FREE;
}

// A longer access, such as the copy of a structure, is taken to touch each of its first members.
static uint32_t stride_of(const struct step *step) {
    return step->size <= sizeof(uint64_t) ? LONGEST_RANGE : sizeof(uint32_t);
}

static void note_use(struct asides *asides, const struct event *event) {
    const struct step *step = &event->step;
    for (uint32_t offset = 0; offset < MIN(step->size, LONGEST_RANGE); offset += stride_of(step)) {
        void *address = (void *)(step->object + offset);
        uintptr_t use = (uintptr_t)g_hash_table_lookup(asides->uses, address);
        use = use ? use : (uintptr_t)event->worker << USE_BITS | SEEN;
        use |= (use >> USE_BITS != event->worker ? SHARED : 0) |
               (step->operation != OP_READ ? WRITTEN : 0);
        g_hash_table_insert(asides->uses, address, (void *)use);
    }
    asides->trace->plain = false;
}

// Whether several workers touch its memory, and one of them writes or frees it.
static bool is_contested(const struct asides *asides, const struct step *step) {
    if (asides->story->conflict.address - step->object < step->size)
        return true;
    // A message passes from one worker to another, which its send and receive say better.
    if (objects_is_envelope(tables_objects(asides->tables), step->object))
        return false;
    for (uint32_t offset = 0; offset < MIN(step->size, LONGEST_RANGE); offset += stride_of(step)) {
        uintptr_t use =
            (uintptr_t)g_hash_table_lookup(asides->uses, (void *)(step->object + offset));
        if (use & SHARED && use & WRITTEN)
            return true;
    }
    return false;
}

struct asides *asides_open(struct trace *trace, struct tables *tables, const struct story *story) {
    struct asides *asides = g_new(struct asides, 1);
    uint64_t end = story->aside_count, first = end - MIN(end, MAX_ASIDES);
    *asides = (struct asides){trace, tables, story, first, end, g_hash_table_new(NULL, NULL)};
    for (uint64_t i = first; i < end; i++)
        if (is_access(&aside_at(asides, i)->event))
            note_use(asides, &aside_at(asides, i)->event);
    return asides;
}

void asides_close(struct asides *asides) {
    g_hash_table_unref(asides->uses);
    g_free(asides);
}

static void enter(struct asides *asides, uint64_t after, const struct event *seen) {
    uint32_t stack = tables_story_stack(asides->tables, seen->stack);
    struct trace_aside aside = {
        .after = after,
        .event = {.worker = seen->worker < asides->trace->workers->len ? seen->worker : 0,
                  .step = tables_step(asides->tables, &seen->step, stack)},
    };
    if (seen->label)
        aside.event.step.label =
            tables_label(asides->tables, tables_story_text(asides->tables, seen->label));
    tables_values(asides->tables, seen, &aside.event);
    g_array_append_val(asides->trace->asides, aside);
}

// A word may hold several variables, and parts of locks.
static void enter_changes(struct asides *asides, uint64_t after, const struct event *word) {
    for (uint32_t byte = 0; byte < sizeof word->value; byte++) {
        if (!((word->value ^ word->before) >> 8 * byte & 0xff))
            continue;
        struct scalar scalar = tables_shared_scalar(asides->tables, word->step.object + byte);
        uint32_t first = byte - scalar.offset;
        if (!scalar.size || scalar.offset > byte || first + scalar.size > sizeof word->value)
            continue;
        struct event part = *word;
        part.step.object += first;
        part.step.size = scalar.size;
        part.value >>= 8 * first;
        part.before >>= 8 * first;
        enter(asides, after, &part);
        byte = first + scalar.size - 1;
    }
}

void asides_enter(struct asides *asides, uint64_t choices) {
    for (; asides->next < asides->end && aside_at(asides, asides->next)->after <= choices;
         asides->next++) {
        const struct event *event = &aside_at(asides, asides->next)->event;
        tables_advance(asides->tables, choices + asides->next);
        if (event->step.operation == OP_CHANGE) {
            if (asides->trace->plain)
                enter_changes(asides, choices, event);
        } else if (!is_access(event) || is_contested(asides, &event->step)) {
            enter(asides, choices, event);
        }
    }
    // Of asides that the story has overwritten, it is not known when they came.
    bool has_begun = asides->end <= MAX_ASIDES || asides->next > asides->end - MAX_ASIDES;
    tables_advance(asides->tables, has_begun ? choices + asides->next : choices);
}
