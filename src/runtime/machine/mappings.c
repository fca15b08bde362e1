#include "runtime/machine/mappings.h"

#include "runtime/machine/hash.h"
#include "runtime/machine/kernel.h"
#include "runtime/machine/pages.h"
#include "runtime/machine/snapshot.h"

enum { MAX_REGIONS = 1 << 16 };

// Disjoint, and in no order.
static struct region {
    struct span span;
    bool writable;
} regions[MAX_REGIONS];
static size_t region_count;

static void append(struct span span, bool writable) {
    if (region_count == MAX_REGIONS)
        snapshot_taint();
    else if (span.begin < span.end)
        regions[region_count++] = (struct region){span, writable};
}

static size_t overlap(struct span a, struct span b) {
    uintptr_t begin = greater(a.begin, b.begin), end = lesser(a.end, b.end);
    return begin < end ? end - begin : 0;
}

void mappings_remove(struct span span) {
    for (size_t i = region_count; i-- > 0;) {
        struct region region = regions[i];
        if (!overlap(region.span, span))
            continue;
        regions[i] = regions[--region_count];
        append((struct span){region.span.begin, span.begin}, region.writable);
        append((struct span){span.end, region.span.end}, region.writable);
    }
}

void mappings_add(struct span span, bool writable) {
    mappings_remove(span);
    append(span, writable);
}

void mappings_set_writable(struct span span, bool writable) {
    if (mappings_cover(span))
        mappings_add(span, writable);
}

bool mappings_cover(struct span span) {
    size_t covered = 0;
    for (size_t i = 0; i < region_count; i++)
        covered += overlap(regions[i].span, span);
    return covered == span.end - span.begin;
}

void mappings_undo(void) {
    for (; region_count > 0; region_count--) {
        struct span span = regions[region_count - 1].span;
        KERNEL(munmap, span.begin, span.end - span.begin);
    }
}

static void hash_pages(struct span span, void *hash) {
    *(uint64_t *)hash += hash_span(span, span.begin);
}

uint64_t mappings_hash(void) {
    uint64_t hash = 0;
    for (size_t i = 0; i < region_count; i++)
        if (regions[i].writable)
            pages_each(regions[i].span, PAGES_USED, hash_pages, &hash);
    return hash;
}
