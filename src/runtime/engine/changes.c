#include "runtime/engine/changes.h"

#include "runtime/engine/engine.h"
#include "runtime/engine/homes.h"
#include "runtime/engine/story.h"
#include "runtime/machine/unwind.h"

#include <string.h>

enum {
    COMPARED_BYTES = 1 << 30, // about a tenth of a second's worth, spent on the last steps of a run
    MAX_WATCHES = 32,
    GLOBAL_BYTES = 256 << 10,
    HOME_BYTES = 8 << 10,
    MAX_CHANGES = 32, // in one watch and step
    BLOCK_WORDS = 64,
};

static struct watch {
    struct span home, span; // the second is what is compared; both are empty if the slot is free
    uint64_t *copy;
} watches[MAX_WATCHES];

static uint64_t global_copy[GLOBAL_BYTES / sizeof(uint64_t)];
static uint64_t home_copies[MAX_WATCHES][HOME_BYTES / sizeof(uint64_t)];

static void take_copy(void *argument) {
    const struct watch *watch = argument;
    memcpy(watch->copy, (void *)watch->span.begin, watch->span.end - watch->span.begin);
}

static void compare(void *argument) {
    const struct watch *watch = argument;
    const uint64_t *words = (const uint64_t *)watch->span.begin;
    size_t count = (watch->span.end - watch->span.begin) / sizeof *words, changes = 0;
    for (size_t block = 0; block < count; block += BLOCK_WORDS) {
        size_t end = lesser(block + BLOCK_WORDS, count);
        if (memcmp(words + block, watch->copy + block, (end - block) * sizeof *words) == 0)
            continue;
        for (size_t i = block; i < end; i++) {
            if (words[i] != watch->copy[i] && changes++ < MAX_CHANGES) {
                struct event *event = story_add_aside((struct step){
                    .object = (uintptr_t)&words[i], .size = sizeof *words, .operation = OP_CHANGE});
                event->flags = EVENT_HAS_VALUE | EVENT_HAS_BEFORE;
                event->before = watch->copy[i];
                event->value = words[i];
            }
            watch->copy[i] = words[i];
        }
    }
}

// Of a large home, it watches the part around `centre`.
static void start(struct watch *watch, struct span home, uintptr_t centre, size_t bytes) {
    uintptr_t begin = align_down(greater(home.begin, centre - bytes / 2), sizeof(uint64_t));
    watch->home = home;
    watch->span = (struct span){begin, lesser(align_up(home.end, sizeof(uint64_t)), begin + bytes)};
    watch->copy = watch == watches ? global_copy : home_copies[watch - watches];
    story_venture(take_copy, watch);
}

void changes_watch(uintptr_t object) {
    static struct span variables;
    if (!variables.end)
        variables = unwind_variables(job->modules[0].begin);
    size_t bytes = lesser(variables.end - variables.begin, GLOBAL_BYTES) + 2 * HOME_BYTES;
    if (engine.choice_count + COMPARED_BYTES / bytes < job->cue_count)
        return;
    if (!watches->copy)
        start(watches, variables, variables.begin, GLOBAL_BYTES);
    if (span_contains(variables, object))
        return;
    struct watch *vacant = NULL;
    for (struct watch *watch = watches + 1; watch < watches + MAX_WATCHES; watch++) {
        if (span_contains(watch->home, object))
            return;
        if (!watch->home.end)
            vacant = watch;
    }
    struct span home = vacant ? homes_find(object) : (struct span){0};
    if (home.end)
        start(vacant, home, object, HOME_BYTES);
}

void changes_forget(struct span span) {
    for (struct watch *watch = watches + 1; watches->copy && watch < watches + MAX_WATCHES; watch++)
        if (watch->home.begin < span.end && span.begin < watch->home.end)
            *watch = (struct watch){0};
}

void changes_review(void) {
    for (struct watch *watch = watches; watches->copy && watch < watches + MAX_WATCHES; watch++)
        if (watch->home.end)
            story_venture(compare, watch);
}
