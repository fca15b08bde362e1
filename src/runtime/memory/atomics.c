// Atomic and volatile accesses, each of which is a step.
#include "library/hooks/atomic.h"
#include "library/hooks/hook.h"
#include "runtime/engine/order.h"
#include "runtime/engine/stall.h"
#include "runtime/engine/story.h"

#include <string.h>

// Main's accesses before it has company are no steps, but for a few that let time and signals in.
enum { LONE_PERIOD = 256 };

static RUN_STATE uint32_t lone_accesses;

INLINE void take_step(enum operation operation, uintptr_t address, size_t size, uintptr_t site) {
    if (UNLIKELY(engine.created == 1) && (lone_accesses = (lone_accesses + 1) % LONE_PERIOD))
        return;
    engine.current->step = (struct step){site, address, 0, size, operation};
    engine_proceed();
}

INLINE void show_value(uint64_t value) {
    if (UNLIKELY(plan.replay) && engine.created > 1)
        story_set_value(value);
}

void atomic_before(struct atomic_call call) {
    static const enum operation operations[] = {OP_LOAD, OP_STORE, OP_MODIFY, OP_COMPARE};
    take_step(operations[call.kind], call.address, call.size, call.site);
}

void atomic_after(UNUSED struct atomic_call call, enum atomic_kind kind, UNUSED int order,
                  uint64_t value) {
    if (kind == ATOMIC_LOAD && call.kind != ATOMIC_LOAD)
        engine_only_read();
    show_value(value);
}

bool atomic_fails_spuriously(void) {
    return engine.created > 1 && engine_choose_spurious();
}

#define VOLATILE_HOOKS(size)                                                                       \
    HOOK(void, __tsan_volatile_read##size, uintptr_t address) {                                    \
        take_step(OP_READ, address, size, CALLER);                                                 \
    }                                                                                              \
    HOOK(void, __tsan_volatile_write##size, uintptr_t address) {                                   \
        take_step(OP_WRITE, address, size, CALLER);                                                \
    }                                                                                              \
    EXPORT_ALIAS(__tsan_unaligned_volatile_read##size, __tsan_volatile_read##size);                \
    EXPORT_ALIAS(__tsan_unaligned_volatile_write##size, __tsan_volatile_write##size);

FOR_EACH_ACCESS_SIZE(VOLATILE_HOOKS)
