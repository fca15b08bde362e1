#include "runtime/memory/origins.h"

#include "runtime/machine/hash.h"

#include <string.h>

enum {
    MAX_ORIGINS = 1 << 20,
    MAX_DETAILED = MAX_ORIGINS / 2, // later ones have only a site, so that there is room for them
    PLACED_CHOICES = 4096,          // a replay's last, among which an access is given its place
    RECENT_SITES = 4096,
    OWN_FRAMES = 12,
    MAX_HELD = 16,
};

// What code built with frame pointers leaves on its stack.
struct frame {
    const struct frame *caller;
    uintptr_t return_address;
};

static struct witness *origins;
static uint32_t count = 1;

static struct held {
    uint32_t count;
    uintptr_t locks[MAX_HELD];
} held_by_seat[MAX_SEATS];

// Other code may leave anything in the register, so a frame counts only if it is further up the
// stack.
static const struct frame *caller_of(const struct frame *frame) {
    struct span above = {(uintptr_t)(frame + 1), engine.current->fiber.stack.end - sizeof *frame};
    bool is_sound = span_contains(engine.current->fiber.stack, (uintptr_t)frame) &&
                    above.begin < above.end && span_contains(above, (uintptr_t)frame->caller);
    return is_sound ? frame->caller : NULL;
}

static void add_callers(struct stack *stack) {
    const struct frame *frame = __builtin_frame_address(0);
    for (int own = 0; frame && frame->return_address != stack->frames[0]; own++)
        frame = own < OWN_FRAMES ? caller_of(frame) : NULL;
    struct span runtime = layout_runtime();
    while (frame && (frame = caller_of(frame)) && stack->depth < MAX_FRAMES &&
           !span_contains(runtime, frame->return_address))
        stack->frames[stack->depth++] = frame->return_address;
}

static enum operation operation_of(enum effect kind) {
    if (kind == EFFECT_FREE)
        return OP_FREE;
    if (kind & EFFECT_ATOMIC)
        return kind & EFFECT_WRITE ? OP_STORE : OP_LOAD;
    return kind ? OP_WRITE : OP_READ;
}

// Sets every byte up to the stack's last frame.
static void describe(const struct memory_access *access, struct witness *witness, bool in_detail) {
    memset(witness, 0, offsetof(struct witness, stack.frames));
    witness->stack.depth = 1;
    witness->stack.frames[0] = access->site;
    if (in_detail && (plan.replay || plan.model.suppresses))
        add_callers(&witness->stack);
    if (!plan.replay)
        return;
    witness->operation = operation_of(access->kind);
    witness->worker = (int32_t)engine.current->serial;
    if (!in_detail)
        return;
    const struct held *held = &held_by_seat[worker_seat(engine.current)];
    witness->lock_count = lesser(held->count, SHOWN_LOCKS);
    for (uint32_t i = 0; i < witness->lock_count; i++)
        witness->locks[i] = held->locks[held->count - witness->lock_count + i];
    witness->size = access->size;
    if (engine.choice_count + PLACED_CHOICES >= job->cue_count)
        witness->after = engine.choice_count;
}

void origins_describe(const struct memory_access *access, struct witness *witness) {
    describe(access, witness, true);
}

static uint32_t enter(const struct memory_access *access) {
    static uint32_t slots[2 * MAX_ORIGINS];
    if (UNLIKELY(!origins))
        origins = layout_reserve(MAX_ORIGINS * sizeof *origins);
    struct witness witness;
    describe(access, &witness, count < MAX_DETAILED);
    struct span span = {(uintptr_t)&witness, (uintptr_t)&witness.stack.frames[witness.stack.depth]};
    size_t slot = hash_span(span, 0), bytes = span.end - span.begin;
    for (; slots[slot %= COUNT_OF(slots)]; slot++)
        if (memcmp(&origins[slots[slot]], &witness, bytes) == 0)
            return slots[slot];
    if (count == MAX_ORIGINS)
        return 0;
    memcpy(&origins[count], &witness, bytes);
    return slots[slot] = count++;
}

uint32_t origins_enter(const struct memory_access *access) {
    static struct {
        uintptr_t site;
        uint32_t origin;
    } recent[RECENT_SITES];
    if (plan.replay || plan.model.suppresses)
        return enter(access);
    size_t slot = access->site % RECENT_SITES;
    if (recent[slot].site != access->site) {
        recent[slot].site = access->site;
        recent[slot].origin = enter(access);
    }
    return recent[slot].origin;
}

const struct witness *origins_recall(uint32_t origin) {
    static const struct witness unknown = {.worker = NO_WORKER};
    return origin ? &origins[origin] : &unknown;
}

static bool is_lock_of(const struct step *step, uintptr_t object) {
    return operation_takes_lock(step->operation)
               ? object == step->object
               : step->operation == OP_WAKE && object == step->other;
}

void origins_note_acquire(uintptr_t object) {
    struct held *held = &held_by_seat[worker_seat(engine.current)];
    if (object == worker_object(engine.current))
        held->count = 0;
    else if (is_lock_of(&engine.current->step, object) && held->count < MAX_HELD)
        held->locks[held->count++] = object;
}

// Readers release to the second byte of their lock.
void origins_note_release(uintptr_t object) {
    struct held *held = &held_by_seat[worker_seat(engine.current)];
    for (uint32_t i = held->count; i--;) {
        if (object - held->locks[i] <= 1) {
            memmove(&held->locks[i], &held->locks[i + 1], (--held->count - i) * sizeof(uintptr_t));
            return;
        }
    }
}
