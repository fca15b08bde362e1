#include "runtime/posix/process/memory.h"

#include "runtime/engine/engine.h"
#include "runtime/engine/order.h"
#include "runtime/machine/mappings.h"
#include "runtime/machine/snapshot.h"
#include "runtime/machine/tls.h"
#include "runtime/posix/process/finalizers.h"
#include "runtime/posix/system/outside.h"

#include <fcntl.h>
#include <sys/mman.h>

static struct span span_at(long address, long bytes) {
    return (struct span){address, address + align_up(bytes, PAGE_BYTES)};
}

// A library is being loaded, and the loader must find every thread to give it storage.
static void note_library(void) {
    snapshot_taint();
    finalizers_invalidate();
    FOR_EACH_SEAT (seat, &engine_sets.live)
        tls_publish(workers[seat].fiber.thread_pointer);
}

long memory_map(struct call *call) {
    bool is_shared = (call->d & MAP_TYPE) != MAP_PRIVATE, from_file = !(call->d & MAP_ANONYMOUS);
    if (is_shared)
        engine_commence();
    long result = call_pass(call);
    if (!engine.commenced || kernel_failed(result))
        return result;
    struct span span = span_at(result, call->b);
    if (call->d & MAP_FIXED && !mappings_cover(span))
        snapshot_taint();
    mappings_add(span, call->c & PROT_WRITE);
    order_renew(span);
    if (from_file && call->c & PROT_EXEC)
        note_library();
    if (is_shared && (!from_file || (KERNEL(fcntl, call->e, F_GETFL) & O_ACCMODE) == O_RDWR))
        outside_note_shared_memory(from_file);
    return result;
}

static bool is_only_a_hint(long advice) {
    return advice <= MADV_WILLNEED || advice == MADV_DONTDUMP || advice == MADV_DODUMP ||
           advice == MADV_HUGEPAGE || advice == MADV_NOHUGEPAGE;
}

long memory_change(struct call *call) {
    struct span span = span_at(call->a, call->b);
    if (!engine.commenced)
        return call_pass(call);
    bool is_own = mappings_cover(span);
    if (call->number == SYS_madvise && !is_own && is_only_a_hint(call->c))
        return 0;
    if (!is_own)
        snapshot_taint();
    long result = call_pass(call);
    if (kernel_failed(result))
        return result;
    if (call->number == SYS_mprotect && !is_own && !(call->c & PROT_READ))
        snapshot_obscure();
    if (call->number == SYS_mprotect)
        mappings_set_writable(span, call->c & PROT_WRITE);
    if (call->number == SYS_munmap || call->number == SYS_mremap)
        mappings_remove(span);
    if (call->number == SYS_mremap) {
        mappings_add(span_at(result, call->c), true);
        order_renew(span_at(result, call->c));
    }
    return result;
}

long memory_break(struct call *call) {
    long before = KERNEL(brk, 0), after = call_pass(call);
    if (engine.commenced && after != before) {
        snapshot_taint();
        mappings_add((struct span){align_up(before, PAGE_BYTES), align_up(after, PAGE_BYTES)},
                     true);
    }
    return after;
}
