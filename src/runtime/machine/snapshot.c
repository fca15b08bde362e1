#include "runtime/machine/snapshot.h"

#include "runtime/machine/fiber.h"
#include "runtime/machine/hash.h"
#include "runtime/machine/kernel.h"
#include "runtime/machine/link.h"
#include "runtime/machine/pages.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum {
    MAX_AREAS = 1 << 16,
    MAX_PIECES = 1 << 24,
    MAX_KEPT = 16,
    MAX_SEALED_PAGES = 256, // with more to copy, asking the kernel costs little by comparison
    FIRST_SEAL_DELAY = 64,  // quiet runs before sealing; it doubles whenever a seal breaks
    BLOAT_BYTES = 1 << 20,  // dirty memory may double, and grow by this, before a new fork
};

extern HIDDEN char run_state_begin[], run_state_end[];

struct area {
    struct span span;
    const size_t *used; // or NULL for all of it
    char *copy;
    int protection;
    bool from_file;
};

struct piece {
    char *address;
    const char *copy;
    size_t bytes;
};

static struct area areas[MAX_AREAS];
static size_t area_count;

// The kept pieces come first, then the dirty ones, area by area.
static struct piece kept[MAX_KEPT], *pieces;
static size_t kept_count, piece_count, dirty_bytes, first_dirty_bytes;

static uint64_t faults_seen = UINT64_MAX, quiet_runs, seal_delay = FIRST_SEAL_DELAY;
static uint64_t obscured_hashes;
static bool tainted, sealed;

static void add_area(struct area area) {
    if (area_count == MAX_AREAS)
        link_break("the program has too many mappings", 0);
    if (area.span.begin < area.span.end)
        areas[area_count++] = area;
}

void snapshot_track(struct span span, const size_t *used) {
    add_area((struct area){.span = span, .used = used, .protection = PROT_READ | PROT_WRITE});
}

void snapshot_keep(void *address, size_t bytes) {
    kept[kept_count++] = (struct piece){.address = address, .bytes = bytes};
}

static void add_mapping(const struct mapping *mapping) {
    struct span span = mapping->span, runtime = layout_runtime();
    if (!(mapping->protection & PROT_WRITE) || mapping->shared ||
        span_contains((struct span){LAYOUT_STACKS, LAYOUT_END}, span.begin))
        return;
    // The kernel may have merged a neighbour with the runtime's own data.
    struct area area = {.protection = mapping->protection, .from_file = mapping->from_file};
    area.span = (struct span){span.begin, lesser(span.end, runtime.begin)};
    add_area(area);
    area.span = (struct span){greater(span.begin, runtime.end), span.end};
    add_area(area);
}

// Most modules use a small part of their last page. The loader allocates from the rest of its own.
static int trim_to_module(struct dl_phdr_info *module, UNUSED size_t size, UNUSED void *context) {
    for (int i = 0; i < module->dlpi_phnum && module->dlpi_addr != getauxval(AT_BASE); i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t end = module->dlpi_addr + segment->p_vaddr + segment->p_memsz;
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        // The margin covers small overflows, which would otherwise outlive their run.
        for (struct area *area = areas; area < areas + area_count; area++)
            if (area->span.end == align_up(end, PAGE_BYTES))
                area->span.end = lesser(area->span.end, align_up(end + 256, 64));
    }
    return 0;
}

static struct span used_part(const struct area *area) {
    return (struct span){area->span.begin,
                         area->used ? area->span.begin + align_up(*area->used, PAGE_BYTES)
                                    : area->span.end};
}

static void copy_out(struct span span, void *context) {
    const struct area *area = context;
    memcpy(area->copy + (span.begin - area->span.begin), (void *)span.begin, span.end - span.begin);
}

// A fresh copy reads as zeros, and to write a page of it costs far more than to look at one.
static void copy_out_unless_zero(struct area *area) {
    for (uintptr_t page = area->span.begin; page < area->span.end; page += PAGE_BYTES) {
        struct span span = {page, lesser(page + PAGE_BYTES, area->span.end)};
        const char *bytes = (const char *)page;
        if (*bytes || memcmp(bytes, bytes + 1, span.end - page - 1) != 0)
            copy_out(span, area);
    }
}

void snapshot_take(void) {
    add_area((struct area){.span = {(uintptr_t)run_state_begin, (uintptr_t)run_state_end},
                           .protection = PROT_READ | PROT_WRITE,
                           .from_file = true});
    pages_each_mapping(add_mapping);
    dl_iterate_phdr(trim_to_module, NULL);
    for (struct area *area = areas; area < areas + area_count; area++) {
        size_t bytes = area->span.end - area->span.begin;
        area->copy = layout_reserve(bytes);
        if (bytes >= 2 << 20) // one write would dirty a whole huge page
            KERNEL(madvise, area->span.begin, bytes, MADV_NOHUGEPAGE);
        if (area->from_file)
            copy_out_unless_zero(area);
        else
            pages_each(used_part(area), PAGES_USED, copy_out, area);
    }
    pieces = layout_reserve(MAX_PIECES * sizeof *pieces);
    for (; piece_count < kept_count; piece_count++) {
        struct piece piece = kept[piece_count];
        piece.copy = memcpy(layout_reserve(piece.bytes), piece.address, piece.bytes);
        pieces[piece_count] = piece;
    }
}

void snapshot_taint(void) {
    tainted = true;
}

static void add_piece(struct span span, void *context) {
    const struct area *area = context;
    if (piece_count == MAX_PIECES) {
        tainted = true;
        return;
    }
    pieces[piece_count++] = (struct piece){
        (char *)span.begin, area->copy + (span.begin - area->span.begin), span.end - span.begin};
    dirty_bytes += span.end - span.begin;
}

// Brings the pieces up to date, and says whether they already were.
static bool find_dirty_pages(void) {
    if (sealed)
        return true;
    uint64_t faults = pages_fault_count();
    if (faults == faults_seen && !fibers_on_threads)
        return true;
    faults_seen = faults;
    piece_count = kept_count;
    dirty_bytes = 0;
    for (struct area *area = areas; area < areas + area_count; area++)
        pages_each(used_part(area), PAGES_WRITTEN, add_piece, area);
    return false;
}

static void protect(struct span span, int protection) {
    if (KERNEL(mprotect, span.begin, span.end - span.begin, protection) != 0)
        tainted = true;
}

// Pages that only the first runs wrote drop out here, and the rest come back as they fault.
static void seal(void) {
    for (const struct area *area = areas; area < areas + area_count; area++)
        protect(area->span, area->protection & ~PROT_WRITE);
    piece_count = kept_count;
    sealed = true;
}

bool snapshot_unseal(void) {
    quiet_runs = 0;
    if (!sealed)
        return false;
    sealed = false;
    seal_delay *= 2;
    faults_seen = UINT64_MAX;
    for (const struct area *area = areas; area < areas + area_count; area++)
        protect(area->span, area->protection);
    return true;
}

bool snapshot_admit(uintptr_t address) {
    uintptr_t page = align_down(address, PAGE_BYTES);
    struct area *area = areas;
    while (area < areas + area_count && !span_contains(area->span, page))
        area++;
    bool is_new = area < areas + area_count && piece_count < kept_count + MAX_SEALED_PAGES;
    for (size_t i = kept_count; i < piece_count && is_new; i++)
        is_new = (uintptr_t)pieces[i].address != page;
    if (!sealed || !is_new)
        return snapshot_unseal();
    struct span span = {page, lesser(page + PAGE_BYTES, area->span.end)};
    protect(span, area->protection);
    add_piece(span, area);
    return true;
}

static NOINLINE bool survey(void) {
    quiet_runs = find_dirty_pages() ? quiet_runs + 1 : 0;
    if (!first_dirty_bytes)
        first_dirty_bytes = dirty_bytes;
    return !tainted && dirty_bytes <= 2 * first_dirty_bytes + BLOAT_BYTES;
}

bool snapshot_restore(void) {
    if (UNLIKELY(tainted) || (!sealed && !survey()))
        return false;
    for (const struct piece *piece = pieces, *last = pieces + piece_count; piece < last; piece++)
        memcpy(piece->address, piece->copy, piece->bytes);
    if (UNLIKELY(!sealed) && quiet_runs >= seal_delay &&
        dirty_bytes <= MAX_SEALED_PAGES / 2 * PAGE_BYTES)
        seal();
    return true;
}

void snapshot_obscure(void) {
    obscured_hashes = 1;
}

uint64_t snapshot_hash(void) {
    if (obscured_hashes)
        return hash_pair(obscured_hashes++, 0);
    find_dirty_pages();
    uint64_t hash = 0;
    for (size_t i = kept_count; i < piece_count; i++) {
        uintptr_t begin = (uintptr_t)pieces[i].address;
        hash = hash_span((struct span){begin, begin + pieces[i].bytes}, hash);
    }
    return hash;
}
