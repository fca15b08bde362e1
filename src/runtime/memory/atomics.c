// Atomic and volatile accesses, each of which is a step.
//
// A volatile access is taken for an atomic one that acquires or releases, as those who synchronise
// with one intend. C promises no such thing, so a caveat says when that mattered.
#include "library/hooks/atomic.h"
#include "library/hooks/hook.h"
#include "runtime/engine/clock.h"
#include "runtime/engine/order.h"
#include "runtime/engine/run.h"
#include "runtime/engine/story.h"
#include "runtime/memory/clocks.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/shadow.h"
#include "runtime/memory/sites.h"
#include "runtime/memory/values.h"

#include <string.h>

enum {
    // Accesses that no other worker can see are no steps, but for one in this many, which lets time
    // and signals in, and ends any loop that waits for them.
    UNSEEN_PERIOD = 256,
    ORDER_BITS = 7, // gcc adds flags above these
};

static RUN_STATE uint32_t unseen_accesses;

// Until both have happened, volatile variables on a stack are the owner's alone: loop counters,
// say.
static bool saw_own_volatile, saw_foreign_stack;

static bool takes_step(bool is_unseen) {
    return LIKELY(!is_unseen) || !(unseen_accesses = (unseen_accesses + 1) % UNSEEN_PERIOD);
}

// Main has no company, and no deadline that it might be waiting for.
INLINE bool is_alone(void) {
    return UNLIKELY(engine.created == 1) && !clock_has_deadlines();
}

static bool acquires(int order) {
    return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE;
}

static bool releases(int order) {
    return order >= __ATOMIC_RELEASE;
}

INLINE bool is_on_own_stack(uintptr_t address) {
    return (address - LAYOUT_STACKS) / LAYOUT_SEAT_BYTES == worker_seat(engine.current);
}

INLINE void watch_stacks(uintptr_t address, bool is_volatile) {
    if (LIKELY(!span_contains((struct span){LAYOUT_STACKS, LAYOUT_HEAP}, address)))
        return;
    saw_own_volatile |= is_volatile && is_on_own_stack(address);
    saw_foreign_stack |= !is_on_own_stack(address);
    if (saw_own_volatile && saw_foreign_stack)
        sites_promote_stacks();
}

static NOINLINE void synchronise(uintptr_t address, size_t size, enum atomic_kind kind, int order,
                                 uintptr_t site) {
    // Whatever main does alone happens before all that others do.
    bool has_company = engine.created > 1 && memory_is_watched;
    if (has_company && kind != ATOMIC_STORE)
        clocks_load(address, size, acquires(order));
    access_record(address, size, EFFECT_ATOMIC | (kind == ATOMIC_LOAD ? EFFECT_READ : EFFECT_WRITE),
                  site);
    if (has_company && kind != ATOMIC_LOAD)
        clocks_store(address, size, releases(order), kind == ATOMIC_UPDATE);
}

void atomic_before(struct atomic_call call) {
    static const enum operation operations[] = {OP_LOAD, OP_STORE, OP_MODIFY, OP_COMPARE};
    if (takes_step(is_alone()))
        access_step(operations[call.kind], call.address, call.size, call.site);
}

static uint32_t flags_of(enum atomic_kind kind, int order) {
    uint32_t weak = (acquires(order) ? EVENT_ACQUIRES : 0) | (releases(order) ? EVENT_RELEASES : 0);
    return (kind == ATOMIC_LOAD ? EVENT_ONLY_READ : 0) | (order == __ATOMIC_SEQ_CST ? 0
                                                          : weak                    ? weak
                                                                 : EVENT_RELAXED);
}

static NOINLINE void finish_atomic(uintptr_t address, size_t size, enum atomic_kind kind, int order,
                                   uintptr_t site, uint64_t value) {
    if (LIKELY(engine.created > 1)) {
        values_note_known(value);
        if (UNLIKELY(plan.replay))
            story_add_flags(flags_of(kind, order));
        watch_stacks(address, false);
        if (order != __ATOMIC_SEQ_CST)
            run_caveat(CAVEAT_WEAK_ORDER, "");
    }
    synchronise(address, size, kind, order, site);
}

void atomic_after(struct atomic_call call, enum atomic_kind kind, int order, uint64_t value) {
    engine.atomic_value = value;
    if (kind == ATOMIC_LOAD && call.kind != ATOMIC_LOAD)
        engine_only_read();
    finish_atomic(call.address, call.size, kind, order & ORDER_BITS, call.site, value);
}

bool atomic_fails_spuriously(void) {
    return engine.created > 1 && engine_choose_spurious();
}

// Compilers leave objects of other sizes, or with too little alignment, to libatomic. These replace
// its functions. Only one worker runs at a time, so they need no lock.
static bool copy_atomically(struct atomic_call call, char *seen, const void *expected,
                            const char *desired, int order, int failure_order) {
    char *object = (char *)call.address;
    atomic_before(call);
    bool is_done = !expected || memcmp(object, expected, call.size) == 0;
    // The caller may pass one buffer as both `seen` and `desired`.
    for (size_t i = 0; i < call.size; i++) {
        char old = object[i];
        if (desired && is_done)
            object[i] = desired[i];
        if (seen)
            seen[i] = old;
    }
    uint64_t value = 0;
    memcpy(&value, object, lesser(call.size, sizeof value));
    enum atomic_kind kind = !expected ? call.kind : is_done ? ATOMIC_UPDATE : ATOMIC_LOAD;
    atomic_after(call, kind, is_done ? order : failure_order, value);
    return is_done;
}

#define WIDE_HOOK(result, name, ...)                                                               \
    EXPORT result wide_##name(size_t size, uintptr_t object,                                       \
                              __VA_ARGS__) __asm__("__atomic_" #name);                             \
    result wide_##name(size_t size, uintptr_t object, __VA_ARGS__)

#define WIDE_CALL(kind) ((struct atomic_call){kind, object, size, CALLER})

WIDE_HOOK(void, load, void *seen, int order) {
    copy_atomically(WIDE_CALL(ATOMIC_LOAD), seen, NULL, NULL, order, order);
}

WIDE_HOOK(void, store, const void *desired, int order) {
    copy_atomically(WIDE_CALL(ATOMIC_STORE), NULL, NULL, desired, order, order);
}

WIDE_HOOK(void, exchange, const void *desired, void *seen, int order) {
    copy_atomically(WIDE_CALL(ATOMIC_UPDATE), seen, NULL, desired, order, order);
}

WIDE_HOOK(bool, compare_exchange, void *expected, const void *desired, int order,
          int failure_order) {
    return copy_atomically(WIDE_CALL(ATOMIC_COMPARE), expected, expected, desired, order,
                           failure_order);
}

HOOK(void, __tsan_atomic_thread_fence, int order) {
    if (memory_is_watched)
        clocks_fence(acquires(order & ORDER_BITS), releases(order & ORDER_BITS));
}

static NOINLINE void finish_volatile(uintptr_t address, size_t size, enum effect kind,
                                     uintptr_t site) {
    if (engine.created > 1 && memory_is_watched) {
        watch_stacks(address, true);
        if (!lane_self()->epoch)
            clocks_begin_epoch();
        if (shadow_is_contested(&(struct memory_access){address, size, kind, site}))
            run_caveat(CAVEAT_VOLATILE, "");
    }
    synchronise(address, size, kind ? ATOMIC_STORE : ATOMIC_LOAD, __ATOMIC_ACQ_REL, site);
}

static NOINLINE void access_volatile(uintptr_t address, size_t size, enum effect kind,
                                     uintptr_t site) {
    enum operation operation = kind ? OP_WRITE : OP_READ;
    if (takes_step(is_alone() || (!plan.model.stack_steps && is_on_own_stack(address)))) {
        access_step(operation, address, size, site);
        values_note(operation, address, size);
    }
    finish_volatile(address, size, kind, site);
}

#define VOLATILE_HOOKS(size)                                                                       \
    HOOK(void, __tsan_volatile_read##size, uintptr_t address) {                                    \
        access_volatile(address, size, EFFECT_READ, CALLER);                                       \
    }                                                                                              \
    HOOK(void, __tsan_volatile_write##size, uintptr_t address) {                                   \
        access_volatile(address, size, EFFECT_WRITE, CALLER);                                      \
    }                                                                                              \
    EXPORT_ALIAS(__tsan_unaligned_volatile_read##size, __tsan_volatile_read##size);                \
    EXPORT_ALIAS(__tsan_unaligned_volatile_write##size, __tsan_volatile_write##size);

FOR_EACH_ACCESS_SIZE(VOLATILE_HOOKS)
