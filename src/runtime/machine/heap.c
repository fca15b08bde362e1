#include "runtime/machine/heap.h"

#include "runtime/machine/kernel.h"
#include "runtime/machine/snapshot.h"

#include <string.h>
#include <sys/mman.h>

enum {
    NURSERIES = 64,
    NURSERY_BYTES = 128 << 10,
    MAX_NURSERY_BLOCK = 8 << 10,
    LINEAR_CLASSES = 16, // sizes go up by 16 bytes this many times, then by quarters of a doubling
    CLASSES = 160,
    RETURNED_BYTES = 32 << 20, // a free block this large gives its pages back
    STATE_LIVE = 0x4c495645,
    STATE_FREED = 0x46524545,
};

#define COMMON (LAYOUT_HEAP + (size_t)NURSERIES * NURSERY_BYTES)
#define COMMON_BYTES (LAYOUT_HEAP + LAYOUT_HEAP_BYTES - COMMON)
#define MAX_BLOCK_BYTES ((size_t)1 << 38)

// Precedes every block. The list of free chunks runs through here rather than through the blocks,
// so that a write after free cannot derail the allocator.
struct header {
    union {
        size_t padding; // while live: from the start of the chunk to this header
        struct header *next;
    };
    uint32_t size_class;
    uint32_t state;
};

static RUN_STATE struct {
    size_t common_used;
    size_t common_withheld; // by heap_limit
    uint32_t nursery_used[NURSERIES];
    struct header *free_chunks[CLASSES];
} heap;

// The furthest that any run has gone.
static size_t nurseries_extent, common_extent;
static bool is_mapped;

static uint32_t class_of(size_t bytes) {
    if (bytes <= (size_t)LINEAR_CLASSES * HEAP_ALIGNMENT)
        return (bytes - 1) / HEAP_ALIGNMENT;
    int shift = 61 - __builtin_clzl(bytes - 1);
    return LINEAR_CLASSES + (shift - 6) * 4 + (((bytes - 1) >> shift) & 3);
}

static size_t class_bytes(uint32_t size_class) {
    if (size_class < LINEAR_CLASSES)
        return (size_t)(size_class + 1) * HEAP_ALIGNMENT;
    uint32_t step = size_class - LINEAR_CLASSES;
    return (size_t)(5 + step % 4) << (step / 4 + 6);
}

// The loader allocates before any constructor has run.
static void ensure_mapped(void) {
    if (LIKELY(is_mapped))
        return;
    layout_map(LAYOUT_HEAP, LAYOUT_HEAP_BYTES, PROT_READ | PROT_WRITE);
    is_mapped = true;
}

// Memory that this run has not used, and which is therefore zero.
static uintptr_t carve(uint32_t seat, size_t bytes) {
    ensure_mapped();
    if (seat < NURSERIES && bytes <= MAX_NURSERY_BLOCK &&
        heap.nursery_used[seat] + bytes <= NURSERY_BYTES) {
        size_t offset = (size_t)seat * NURSERY_BYTES + heap.nursery_used[seat];
        heap.nursery_used[seat] += bytes;
        nurseries_extent = greater(nurseries_extent, offset + bytes + PAGE_BYTES);
        nurseries_extent = lesser(nurseries_extent, COMMON - LAYOUT_HEAP);
        return LAYOUT_HEAP + offset;
    }
    if (heap.common_used + bytes + PAGE_BYTES > COMMON_BYTES - heap.common_withheld)
        return 0;
    heap.common_used += bytes;
    common_extent = greater(common_extent, heap.common_used + PAGE_BYTES);
    return COMMON + heap.common_used - bytes;
}

void *heap_allocate(uint32_t seat, size_t bytes, size_t alignment, bool zeroed) {
    if (UNLIKELY(bytes > MAX_BLOCK_BYTES || alignment > MAX_BLOCK_BYTES))
        return NULL;
    alignment = greater(alignment, HEAP_ALIGNMENT);
    uint32_t size_class = class_of(greater(bytes, 1) + alignment);
    struct header *reused = heap.free_chunks[size_class];
    uintptr_t chunk = reused ? (uintptr_t)reused : carve(seat, class_bytes(size_class));
    if (UNLIKELY(!chunk))
        return NULL;
    if (reused)
        heap.free_chunks[size_class] = reused->next;
    struct header *header = (struct header *)align_up(chunk + sizeof *header, alignment) - 1;
    *header = (struct header){{(uintptr_t)header - chunk}, size_class, STATE_LIVE};
    return zeroed && reused ? memset(header + 1, 0, bytes) : header + 1;
}

enum heap_status heap_status(const void *block) {
    const struct header *header = (const struct header *)block - 1;
    if (!heap_contains(header) || (uintptr_t)block % HEAP_ALIGNMENT)
        return HEAP_FOREIGN;
    if (LIKELY(header->state == STATE_LIVE && header->size_class < CLASSES))
        return HEAP_LIVE;
    return header->state == STATE_FREED ? HEAP_FREED : HEAP_FOREIGN;
}

void heap_retire(void *block) {
    ((struct header *)block - 1)->state = STATE_FREED;
}

void heap_free(void *block) {
    struct header *header = (struct header *)block - 1;
    struct header *chunk = (struct header *)((char *)header - header->padding);
    uint32_t size_class = header->size_class;
    if (UNLIKELY(class_bytes(size_class) >= RETURNED_BYTES)) {
        snapshot_taint(); // the snapshot would take these pages for clean ones
        KERNEL(madvise, align_up((uintptr_t)block, PAGE_BYTES),
               align_down(heap_capacity(block), PAGE_BYTES) - PAGE_BYTES, MADV_DONTNEED);
    }
    header->state = STATE_FREED;
    *chunk = (struct header){{.next = heap.free_chunks[size_class]}, size_class, STATE_FREED};
    heap.free_chunks[size_class] = chunk;
}

size_t heap_capacity(const void *block) {
    const struct header *header = (const struct header *)block - 1;
    return class_bytes(header->size_class) - header->padding - sizeof *header;
}

void heap_limit(size_t bytes) {
    heap.common_withheld = COMMON_BYTES - lesser(bytes, COMMON_BYTES);
}

void heap_track(void) {
    ensure_mapped();
    snapshot_track((struct span){LAYOUT_HEAP, COMMON}, &nurseries_extent);
    snapshot_track((struct span){COMMON, COMMON + COMMON_BYTES}, &common_extent);
}
