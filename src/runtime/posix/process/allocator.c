#include "runtime/posix/process/allocator.h"

#include "runtime/engine/homes.h"
#include "runtime/engine/run.h"
#include "runtime/machine/heap.h"
#include "runtime/machine/libc.h"
#include "runtime/memory/blocks.h"
#include "runtime/memory/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

// A library that replaces malloc comes after the runtime, which then only passes calls on.
static struct {
    void *(*malloc)(size_t), *(*calloc)(size_t, size_t), *(*realloc)(void *, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void (*free)(void *);
    size_t (*malloc_usable_size)(void *);
} foreign;

// An executable that only takes malloc's address has a stub for it, which is no definition.
static bool executable_defines(void *function) {
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT);
    return !span_contains(layout_runtime(), (uintptr_t)function) && symbol &&
           symbol->st_shndx != SHN_UNDEF;
}

void allocator_boot(void) {
    void *next = dlsym(RTLD_NEXT, "malloc");
    Dl_info provider, libc;
    dladdr(next, &provider);
    dladdr(libc_symbol("gnu_get_libc_version"), &libc);
    if (provider.dli_fbase != libc.dli_fbase)
        foreign = (__typeof__(foreign)){next,
                                        dlsym(RTLD_NEXT, "calloc"),
                                        dlsym(RTLD_NEXT, "realloc"),
                                        dlsym(RTLD_NEXT, "posix_memalign"),
                                        dlsym(RTLD_NEXT, "free"),
                                        dlsym(RTLD_NEXT, "malloc_usable_size")};
    // RTLD_DEFAULT would start with the runtime itself.
    if (foreign.malloc || executable_defines(dlsym(_r_debug.r_map, "malloc")))
        run_caveat(CAVEAT_OWN_ALLOCATOR, "");
}

void allocator_warm_up(void) {
    if (!job->caveats[CAVEAT_OWN_ALLOCATOR].raised)
        return;
    void *(*take)(size_t) = dlsym(_r_debug.r_map, "malloc");
    void (*give_back)(void *) = dlsym(_r_debug.r_map, "free");
    engine.muted = true;
    give_back(take(1));
    engine.muted = false;
}

static bool is_foreign(const void *block) {
    return UNLIKELY(foreign.malloc) && !heap_contains(block);
}

INLINE void *note_new(void *block, size_t bytes) {
    if (UNLIKELY(memory_is_watched))
        blocks_note_allocation(block);
    if (UNLIKELY(plan.replay))
        homes_add_block(block, bytes);
    return block;
}

INLINE void *allocate(size_t bytes, size_t alignment, bool zeroed) {
    void *block = heap_allocate(worker_seat(engine.current), bytes, alignment, zeroed);
    if (LIKELY(block))
        return note_new(block, bytes);
    errno = ENOMEM;
    return NULL;
}

static void check_live(void *block, uintptr_t site) {
    enum heap_status status = heap_status(block);
    if (UNLIKELY(status == HEAP_FREED) && memory_is_watched)
        blocks_free(block, site); // which knows where the first free was
    if (UNLIKELY(status == HEAP_FREED))
        run_fail(FAILURE_USE_AFTER_FREE, "a block is freed twice");
    if (UNLIKELY(status == HEAP_FOREIGN))
        run_fail(FAILURE_CRASH, "%p is freed, but malloc did not return it, or the heap is damaged",
                 block);
}

INLINE void release(void *block, uintptr_t site) {
    if (UNLIKELY(memory_is_watched))
        blocks_free(block, site);
    else
        heap_free(block);
}

EXPORT void *malloc(size_t bytes) {
    return UNLIKELY(foreign.malloc) ? foreign.malloc(bytes) : allocate(bytes, 0, false);
}

EXPORT void *calloc(size_t count, size_t each) {
    size_t bytes;
    if (UNLIKELY(foreign.malloc))
        return foreign.calloc(count, each);
    return allocate(__builtin_mul_overflow(count, each, &bytes) ? SIZE_MAX : bytes, 0, true);
}

EXPORT void free(void *block) {
    if (!block)
        return;
    if (is_foreign(block)) {
        foreign.free(block);
        return;
    }
    check_live(block, CALLER);
    release(block, CALLER);
}

EXPORT void *realloc(void *block, size_t bytes) {
    if (is_foreign(block))
        return foreign.realloc(block, bytes);
    if (!block)
        return allocate(bytes, 0, false);
    check_live(block, CALLER);
    size_t capacity = heap_capacity(block);
    if (bytes <= capacity && bytes > capacity / 4)
        return block;
    void *moved = bytes ? allocate(bytes, 0, false) : NULL;
    if (moved)
        memcpy(moved, block, lesser(bytes, capacity));
    if (moved || !bytes)
        release(block, CALLER);
    return moved;
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t bytes) {
    if (UNLIKELY(foreign.malloc))
        return foreign.posix_memalign(block, alignment, bytes);
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    void *allocated = heap_allocate(worker_seat(engine.current), bytes, alignment, false);
    if (allocated)
        *block = note_new(allocated, bytes);
    return allocated ? 0 : ENOMEM;
}

EXPORT void *memalign(size_t alignment, size_t bytes) {
    size_t rounded = HEAP_ALIGNMENT;
    while (rounded && rounded < alignment)
        rounded *= 2;
    void *block = NULL;
    int error = posix_memalign(&block, rounded, bytes);
    if (error)
        errno = error;
    return block;
}

EXPORT void *valloc(size_t bytes) {
    return memalign(PAGE_BYTES, bytes);
}

EXPORT void *pvalloc(size_t bytes) {
    return memalign(PAGE_BYTES, greater(bytes, align_up(bytes, PAGE_BYTES)));
}

EXPORT size_t malloc_usable_size(void *block) {
    if (!block)
        return 0;
    if (is_foreign(block))
        return foreign.malloc_usable_size(block);
    return heap_status(block) == HEAP_LIVE ? heap_capacity(block) : 0;
}

EXPORT_ALIAS(aligned_alloc, memalign);

// What a program's own malloc calls to reach libc's.
EXPORT_ALIAS(__libc_malloc, malloc);
EXPORT_ALIAS(__libc_calloc, calloc);
EXPORT_ALIAS(__libc_realloc, realloc);
EXPORT_ALIAS(__libc_memalign, memalign);
EXPORT_ALIAS(__libc_free, free);
