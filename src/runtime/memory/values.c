#include "runtime/memory/values.h"

#include "runtime/engine/stall.h"
#include "runtime/engine/story.h"

#include <string.h>

enum {
    REMEMBERED = 4,        // a spinner may look at this many things in a round
    SHOWN_CHOICES = 4096,  // a replay's last, after which plain accesses are asides
    SHOWN_ACCESSES = 4096, // after each
    STACKED_CHOICES = 256, // the same, for those that get more of a stack than their site
    STACKED_ACCESSES = 256,
    PATIENCE = 3, // repeated steps in a row that mean nothing yet
};

// What each seat's latest different steps saw.
static struct history {
    uint64_t sights[REMEMBERED];
    uint32_t next, repeats;
} histories[MAX_SEATS];

void values_begin_worker(void) {
    histories[worker_seat(engine.current)] = (struct history){0};
}

void values_note_known(uint64_t value) {
    const struct step *step = &engine.current->step;
    struct history *history = &histories[worker_seat(engine.current)];
    uint64_t sight = (step->site << 20 ^ step->object) + value * HASH_SPREAD;
    bool is_repeat = false;
    for (size_t i = 0; i < REMEMBERED; i++)
        is_repeat |= history->sights[i] == sight;
    if (!is_repeat) {
        history->sights[history->next++ % REMEMBERED] = sight;
        history->repeats = 0;
    } else if (++history->repeats > PATIENCE) {
        stall_suspect(step->operation);
    }
    if (UNLIKELY(plan.replay))
        story_set_value(value);
}

void values_note(enum operation operation, uintptr_t address, size_t size) {
    uint64_t value = 0;
    if (size > sizeof value)
        return;
    if (operation == OP_READ) {
        memcpy(&value, (const void *)address, size);
        values_note_known(value);
    } else if (UNLIKELY(plan.replay)) {
        story_await_value(NULL);
    }
}

void values_show_plain(enum operation operation, uintptr_t address, size_t size, uintptr_t site) {
    static uint64_t after, shown;
    story_settle_value();
    if (after != engine.choice_count)
        shown = 0;
    after = engine.choice_count;
    if (engine.created == 1 || after + SHOWN_CHOICES < job->cue_count || !size ||
        shown++ >= SHOWN_ACCESSES)
        return;
    bool is_stacked = after + STACKED_CHOICES >= job->cue_count && shown <= STACKED_ACCESSES;
    uint32_t stack = story_stack(is_stacked ? 0 : site);
    struct event *aside =
        story_add_aside((struct step){site, address, 0, lesser(size, UINT32_MAX), operation});
    aside->stack = stack;
    if (operation != OP_FREE && size <= sizeof(uint64_t))
        story_await_value(aside);
    if (operation == OP_READ)
        story_settle_value();
}
