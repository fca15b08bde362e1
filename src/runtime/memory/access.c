// The hooks that precede plain accesses, and the way from any access to shadow memory.
#include "runtime/memory/access.h"

#include "library/hooks/hook.h"
#include "runtime/memory/clocks.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/origins.h"
#include "runtime/memory/shadow.h"
#include "runtime/memory/sites.h"
#include "runtime/memory/values.h"

// Only this much of a freed block is marked all over. The rest is marked where it was accessed.
enum { MARKED_BYTES = 256 << 10 };

void access_step(enum operation operation, uintptr_t address, size_t size, uintptr_t site) {
    lane_self()->parked_at = clocks_latest_epoch;
    engine.current->step = (struct step){site, address, 0, lesser(size, UINT32_MAX), operation};
    engine_proceed();
    // The new epoch shows who was parked when the access happened: see race.c.
    if (UNLIKELY(plan.model.promoted[0]))
        clocks_end_epoch();
}

INLINE bool is_checked(void) {
    return LIKELY(memory_is_watched && !engine.muted && !lane_self()->ignoring);
}

void access_record(uintptr_t address, size_t size, enum effect kind, uintptr_t site) {
    if (!is_checked())
        return;
    struct lane *lane = lane_self();
    if (!lane->epoch)
        clocks_begin_epoch();
    struct memory_access access = {address, size, kind, site};
    uint32_t origin = 0;
    if (UNLIKELY(origins_are_wanted()))
        origin = origins_enter(&access);
    else
        engine.current->stamp = (uint64_t)lane->epoch << 32;
    if (UNLIKELY(kind == EFFECT_FREE && size > MARKED_BYTES)) {
        shadow_record_sparsely(
            &(struct memory_access){address + MARKED_BYTES, size - MARKED_BYTES, kind, site},
            origin);
        access.size = MARKED_BYTES;
    }
    shadow_record(&access, origin);
}

static NOINLINE void announce(uintptr_t address, size_t size, enum effect kind, uintptr_t site) {
    enum operation operation = kind == EFFECT_FREE ? OP_FREE : kind ? OP_WRITE : OP_READ;
    if (plan.model.promoted[0] && size && engine.created > 1 && sites_visit(site)) {
        access_step(operation, address, size, site);
        values_note(operation, address, size);
    } else if (plan.replay) {
        values_show_plain(operation, address, size, site);
    }
}

void access_check(uintptr_t address, size_t size, enum effect kind, uintptr_t site) {
    if (UNLIKELY(plan.model.promoted[0] || plan.replay) && is_checked())
        announce(address, size, kind, site);
    access_record(address, size, kind, site);
}

void access_ignore(int change) {
    struct lane *lane = lane_self();
    if (change > 0 || lane->ignoring)
        lane->ignoring += change;
    engine.current->stamp = 0;
}

// Recording part of an access twice does no harm.
static NOINLINE void check_range(uintptr_t address, size_t size, enum effect kind, uintptr_t site) {
    size_t head = lesser(size, GRANULE_BYTES - address % GRANULE_BYTES), rest = size - head;
    bool is_done =
        size - 1 < 2 * GRANULE_BYTES && shadow_record_quickly(address, head, kind) &&
        (!rest || shadow_record_quickly(address + head, lesser(rest, GRANULE_BYTES), kind)) &&
        (rest <= GRANULE_BYTES ||
         shadow_record_quickly(address + head + GRANULE_BYTES, rest - GRANULE_BYTES, kind));
    if (!is_done)
        access_check(address, size, kind, site);
}

// The size is a constant.
INLINE void check(uintptr_t address, size_t size, enum effect kind, uintptr_t site) {
    if (size > GRANULE_BYTES || UNLIKELY(address % size))
        check_range(address, size, kind, site);
    else if (UNLIKELY(!shadow_record_quickly(address, size, kind)))
        access_check(address, size, kind, site);
}

#define ACCESS_HOOKS(size)                                                                         \
    HOOK(void, __tsan_read##size, uintptr_t address) {                                             \
        check(address, size, EFFECT_READ, CALLER);                                                 \
    }                                                                                              \
    HOOK(void, __tsan_write##size, uintptr_t address) {                                            \
        check(address, size, EFFECT_WRITE, CALLER);                                                \
    }                                                                                              \
    EXPORT_ALIAS(__tsan_unaligned_read##size, __tsan_read##size);                                  \
    EXPORT_ALIAS(__tsan_unaligned_write##size, __tsan_write##size);

FOR_EACH_ACCESS_SIZE(ACCESS_HOOKS)
EXPORT_ALIAS(__tsan_vptr_read, __tsan_read8);

// A destructor that stores the table already there cannot disturb a virtual call.
HOOK(void, __tsan_vptr_update, void **slot, void *table) {
    if (*slot != table)
        check((uintptr_t)slot, sizeof *slot, EFFECT_WRITE, CALLER);
}

HOOK(void, __tsan_read_range, uintptr_t address, size_t size) {
    check_range(address, size, EFFECT_READ, CALLER);
}

HOOK(void, __tsan_write_range, uintptr_t address, size_t size) {
    check_range(address, size, EFFECT_WRITE, CALLER);
}

HOOK(void, __tsan_read_range_pc, uintptr_t address, size_t size, uintptr_t site) {
    check_range(address, size, EFFECT_READ, site);
}

HOOK(void, __tsan_write_range_pc, uintptr_t address, size_t size, uintptr_t site) {
    check_range(address, size, EFFECT_WRITE, site);
}
