#include "runtime/strategy/auto/archive.h"

#include "runtime/strategy/kit/pick.h"

#include <string.h>

enum { MAX_CONTESTANTS_LOG = 7 };

static uint32_t novel_kinds, useful_length;

void archive_begin_run(struct archive *archive) {
    novel_kinds = useful_length = 0;
    if (archive->stored % PATH_STORE > PATH_STORE - MAX_PATH) // no path goes round the end
        archive->stored = align_up(archive->stored, PATH_STORE);
}

void archive_file(struct archive *archive, enum trait_kind kind, uint32_t slot) {
    struct shelf *shelf = &archive->shelves[kind];
    if (!shelf->records[slot].sightings) {
        shelf->occupied[shelf->count++ % TRAIT_SLOTS] = slot;
        novel_kinds |= 1 << kind;
    }
    useful_length = engine.choice_count;
    shelf->records[slot].lead = MAX_PATH - useful_length;
    shelf->starts[slot] = archive->stored;
}

uint32_t archive_end_run(struct archive *archive) {
    memcpy(&archive->choices[archive->stored % PATH_STORE], job->choices,
           useful_length * sizeof(choice));
    archive->stored += useful_length;
    return __builtin_popcount(novel_kinds);
}

bool archive_is_empty(const struct archive *archive) {
    return archive->stored == 0;
}

static struct shelf *pick_shelf(struct archive *archive) {
    struct shelf *picked = NULL;
    uint32_t stocked = 0;
    for (struct shelf *shelf = archive->shelves; shelf < archive->shelves + TRAIT_KIND_COUNT;
         shelf++)
        if (shelf->count && pick_odds(++stocked))
            picked = shelf;
    return picked;
}

// The rarest of a few, and sometimes of many.
static uint32_t pick_rare(const struct shelf *shelf) {
    uint32_t rarest = 0, fewest = UINT32_MAX;
    for (uint32_t left = 4 << strategy_draw_below(MAX_CONTESTANTS_LOG); left; left--) {
        uint32_t rank = strategy_draw_below(lesser(shelf->count, TRAIT_SLOTS));
        uint32_t slot = shelf->occupied[rank] % TRAIT_SLOTS;
        if (shelf->records[slot].sightings < fewest)
            fewest = shelf->records[rarest = slot].sightings;
    }
    return rarest;
}

struct route archive_pick_route(struct archive *archive) {
    struct shelf *shelf = pick_shelf(archive);
    if (!shelf)
        return (struct route){0};
    uint32_t slot = pick_rare(shelf);
    struct record *record = &shelf->records[slot];
    record->sightings += record->sightings < UINT16_MAX; // even if the route goes astray
    if (archive->stored - shelf->starts[slot] > PATH_STORE - MAX_PATH)
        record->lead = 0;
    return (struct route){&archive->choices[shelf->starts[slot] % PATH_STORE],
                          record->lead ? MAX_PATH - record->lead : 0};
}
