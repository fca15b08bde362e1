#include "runtime/memory/states.h"

#include <string.h>

enum {
    RECENT_BITS = 11,
    LEAST_LIMIT = 1 << 18,
    CELLS_PER_MARK = 16, // a collection reads every cell, so more cells make it rarer
    OLD_AGE = 1 << 30,   // naming starts again before a run that would begin past this
};

#define SPACE_BYTES (((size_t)1 << 32) * sizeof(struct mark))

struct states states_store = {.first = 1, .limit = LEAST_LIMIT};

static struct mark *spare;

static struct recent {
    state_name name;
    uint32_t check; // more bits of its hash
} recent[1 << RECENT_BITS];

void states_boot(void) {
    states_store.marks = layout_reserve(SPACE_BYTES);
    spare = layout_reserve(SPACE_BYTES);
}

bool states_begin_run(void) {
    // Short runs then keep to the same few transitions' slots, which stay in the processor's cache.
    states_store.first = align_up(states_store.first + states_store.used, TRANSITION_SLOTS / 2);
    states_store.used = 0;
    return states_store.first < OLD_AGE;
}

INLINE bool are_equal(const struct mark *a, const struct mark *b) {
    for (; memcmp(a, b, sizeof *a) == 0; a++, b++)
        if (!a->bytes)
            return true;
    return false;
}

state_name states_name(struct mark *end) {
    const struct mark *draft = states_draft();
    *end = (struct mark){0};
    uint64_t hash = 0;
    for (const struct mark *mark = draft; mark < end; mark++)
        hash = (hash + ((uint64_t)(mark->epoch + (mark->origin << 12)) << 16) +
                (mark->bytes << 8 | mark->kind)) *
               HASH_SPREAD;
    struct recent *twin = &recent[hash >> (64 - RECENT_BITS)];
    uint32_t check = hash >> (32 - RECENT_BITS);
    if (twin->check != check || states_is_empty(twin->name) ||
        !are_equal(states_marks(twin->name), draft)) {
        *twin = (struct recent){states_store.first + states_store.used, check};
        states_store.used += end - draft + 1;
    }
    return twin->name;
}

// A state that has been moved has no bytes in its first mark, and its new name as the epoch there.
static state_name move(struct mark *marks, size_t *used) {
    if (marks->bytes) {
        state_name name = *used + 1;
        for (const struct mark *mark = marks; (spare[(*used)++] = *mark).bytes;)
            mark++;
        *marks = (struct mark){.epoch = name};
    }
    return marks->epoch;
}

void states_collect(state_name *cells, size_t count) {
    struct states old = states_store;
    size_t used = 0;
    for (state_name *cell = cells, *end = cells + count; cell < end;) {
        state_name state = *cell;
        state_name name = state < old.first ? 0 : move(&old.marks[state - old.first], &used);
        // Cells that have never been written must stay so, or they would take up memory.
        for (; cell < end && *cell == state; cell++)
            if (state)
                *cell = name;
    }
    size_t limit = greater(LEAST_LIMIT, 2 * used + count / CELLS_PER_MARK);
    states_store = (struct states){.marks = spare, .first = 1, .used = used, .limit = limit};
    spare = old.marks;
    if (old.used > 2 * LEAST_LIMIT)
        layout_discard(spare, SPACE_BYTES);
    memset(recent, 0, sizeof recent);
}
