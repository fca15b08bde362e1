#include "runtime/strategy/exhaustive/lessons.h"

#include "runtime/strategy/exhaustive/frontier.h"

enum { BUCKETS = 1 << 10 };

static struct expedition *const expedition = &((struct search *)LAYOUT_SEARCH)->expedition;

uint32_t lessons_subjects;

// Chains of indexes, each plus one.
static uint16_t buckets[BUCKETS], links[MAX_LESSONS];
static uint32_t known, generation;
static bool were_learned;

bool lessons_are_current(void) {
    return generation == expedition->generation;
}

void lessons_catch_up(void) {
    for (; known < expedition->lesson_count; known++) {
        uint64_t key = expedition->lessons[known].key;
        links[known] = buckets[(key >> 2) % BUCKETS];
        buckets[(key >> 2) % BUCKETS] = known + 1;
        lessons_subjects |= 1U << key % 4;
    }
    generation = expedition->generation;
    were_learned = false;
}

const struct lesson *lessons_next(uint64_t key, const struct lesson *previous) {
    uint32_t link =
        previous ? links[previous - expedition->lessons] : buckets[(key >> 2) % BUCKETS];
    while (link && expedition->lessons[link - 1].key != key)
        link = links[link - 1];
    return link ? &expedition->lessons[link - 1] : NULL;
}

void lessons_learn(uint64_t key, struct touch touch) {
    for (const struct lesson *lesson = NULL; (lesson = lessons_next(key, lesson));)
        if (memcmp(&lesson->touch, &touch, sizeof touch) == 0)
            return;
    frontier_lock();
    if (expedition->lesson_count == MAX_LESSONS) {
        frontier_note_gap(GAP_MEMORY);
    } else if (!expedition->is_exhausted) { // or else this run is of an earlier generation
        were_learned = true;
        if (expedition_add_lesson(expedition, &(struct lesson){key, touch}))
            expedition_restart(expedition);
    }
    expedition_unlock(expedition);
}

bool lessons_were_learned(void) {
    return were_learned;
}
