#include "runtime/engine/homes.h"

#include "runtime/engine/changes.h"
#include "runtime/engine/engine.h"
#include "runtime/engine/story.h"
#include "runtime/machine/heap.h"
#include "runtime/machine/unwind.h"

#include <string.h>

// Unwinding costs a hundred times what malloc does. Only so many blocks get a stack, and then a few
// in each step.
enum { STACKED_BLOCKS = 1 << 17, STACKED_IN_STEP = 4, RECENT_SLOTS = 1 << 12 };

static struct story *const story = &((struct job *)LAYOUT_JOB)->story;

// Constructors allocate before story_begin, so the count is kept here.
static uint32_t count;

static struct frames {
    uint32_t depth;
    uint32_t entered; // a bit for each frame that the story has as it stands now
    struct unwind_frame list[MAX_FRAMES];
} frames_by_seat[MAX_SEATS];

// A block that came and went within one moment was no step's object, so its entry is used again.
static void add(struct home home) {
    static uint32_t recent[RECENT_SLOTS];
    uint32_t *index = &recent[home.begin / HEAP_ALIGNMENT % RECENT_SLOTS];
    const struct home *old = &story->homes[*index];
    home.since = engine.choice_count + story->aside_count;
    if (count == MAX_HOMES)
        return;
    if (home.site || *index >= count || old->begin != home.begin || old->since != home.since)
        *index = count++;
    story->homes[*index] = home;
    story->home_count = count;
}

static bool deserves_stack(void) {
    static uint64_t stacked, step, stacked_in_step;
    if (step != engine.choice_count)
        stacked_in_step = 0;
    step = engine.choice_count;
    return story_is_detailed() &&
           (stacked++ < STACKED_BLOCKS || stacked_in_step++ < STACKED_IN_STEP);
}

void homes_add_block(const void *block, size_t bytes) {
    struct span span = {(uintptr_t)block, (uintptr_t)block + bytes};
    changes_forget(span);
    if (engine.muted)
        return;
    add((struct home){.begin = span.begin,
                      .end = span.end,
                      .worker = engine.current->serial,
                      .stack = deserves_stack() ? story_stack(0) : 0});
}

// Stacks are compared from their outer ends. A frame whose caller has moved on has returned.
void homes_note_frames(const struct worker *worker, uint32_t depth) {
    struct frames *frames = &frames_by_seat[worker_seat(worker)];
    const struct unwind_frame *now = unwind_latest_frames();
    uint32_t old = frames->depth, new = depth, entered = 0;
    for (; old && new &&memcmp(&frames->list[old - 1], &now[new - 1], sizeof *now) == 0; old--)
        entered |= (frames->entered >> (old - 1) & 1) << --new;
    if (old && new && frames->list[old - 1].span.end == now[new - 1].span.end)
        old--;
    if (old)
        changes_forget((struct span){frames->list[0].span.begin, frames->list[old - 1].span.end});
    memcpy(frames->list, now, depth * sizeof *now);
    frames->depth = depth;
    frames->entered = entered;
}

// The index of the frame that holds an address in `*seat`'s stack, or -1.
static int find_frame(uintptr_t address, uint32_t *seat) {
    uint64_t owner = (address - LAYOUT_STACKS) / LAYOUT_SEAT_BYTES;
    if (owner >= engine.seats_used)
        return -1;
    *seat = owner;
    for (uint32_t i = 0; i < frames_by_seat[owner].depth; i++)
        if (span_contains(frames_by_seat[owner].list[i].span, address))
            return (int)i;
    return -1;
}

void homes_locate(uintptr_t address) {
    uint32_t seat;
    int index = find_frame(address, &seat);
    if (index < 0 || frames_by_seat[seat].entered >> index & 1)
        return;
    frames_by_seat[seat].entered |= 1U << index;
    const struct unwind_frame *frame = &frames_by_seat[seat].list[index];
    add((struct home){.begin = frame->span.begin,
                      .end = frame->span.end,
                      .worker = workers[seat].serial,
                      .site = frame->site,
                      .frame_pointer = frame->frame_pointer});
}

struct span homes_find(uintptr_t address) {
    uint32_t seat;
    int index = find_frame(address, &seat);
    if (index >= 0)
        return frames_by_seat[seat].list[index].span;
    for (uint32_t i = heap_contains((void *)address) && count < MAX_HOMES ? count : 0; i--;) {
        struct span span = {story->homes[i].begin, story->homes[i].end};
        if (span_contains(span, address))
            return span;
    }
    struct span variables = unwind_variables(address);
    return span_contains(variables, address) ? variables : (struct span){0};
}
