// What instrumented code calls when it runs outside Heddle: atomics that work, and checks that do
// nothing. Under test the runtime replaces them.
#include "library/hooks/atomic.h"
#include "library/hooks/hook.h"

#define UNUSED __attribute__((unused))

void atomic_before(UNUSED struct atomic_call call) {
}

void atomic_after(UNUSED struct atomic_call call, UNUSED enum atomic_kind kind, UNUSED int order,
                  UNUSED uint64_t value) {
}

bool atomic_fails_spuriously(void) {
    return false;
}

HOOK(void, __tsan_atomic_thread_fence, UNUSED int order) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

#define IDLE_ACCESSES(size)                                                                        \
    IDLE_HOOK(__tsan_read##size)                                                                   \
    IDLE_HOOK(__tsan_write##size)                                                                  \
    IDLE_HOOK(__tsan_unaligned_read##size)                                                         \
    IDLE_HOOK(__tsan_unaligned_write##size)                                                        \
    IDLE_HOOK(__tsan_volatile_read##size)                                                          \
    IDLE_HOOK(__tsan_volatile_write##size)                                                         \
    IDLE_HOOK(__tsan_unaligned_volatile_read##size)                                                \
    IDLE_HOOK(__tsan_unaligned_volatile_write##size)

FOR_EACH_ACCESS_SIZE(IDLE_ACCESSES)
IDLE_HOOK(__tsan_init)
IDLE_HOOK(__tsan_func_entry)
IDLE_HOOK(__tsan_func_exit)
IDLE_HOOK(__tsan_read_range)
IDLE_HOOK(__tsan_write_range)
IDLE_HOOK(__tsan_read_range_pc)
IDLE_HOOK(__tsan_write_range_pc)
IDLE_HOOK(__tsan_vptr_read)
IDLE_HOOK(__tsan_vptr_update)
IDLE_HOOK(__tsan_atomic_signal_fence)
