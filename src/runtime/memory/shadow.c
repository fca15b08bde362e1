#include "runtime/memory/shadow.h"

#include "runtime/machine/kernel.h"
#include "runtime/memory/clocks.h"
#include "runtime/memory/race.h"
#include "runtime/memory/states.h"

#include <string.h>
#include <sys/mman.h>

enum { CHUNK_CELLS = CHUNK_BYTES / GRANULE_BYTES, SMALL_CHUNKS = 32, HUGE_PAGE_BYTES = 2 << 20 };

#define ADDRESS_LIMIT ((uintptr_t)1 << 47)
#define CELLS_BYTES TERABYTE

struct shadow shadow;

// Chunks lie side by side. Above the middle they are in huge pages, which spare a large program
// faults and misses in the TLB. Below it are the first few and those of stacks, which are mostly
// unused.
static state_name *lowest, *highest;

// One access on its way through memory.
struct walk {
    const struct memory_access *access;
    struct mark mark;
};

static void *reserve(size_t bytes, int advice) {
    void *memory = layout_reserve(bytes);
    KERNEL(madvise, memory, bytes, advice);
    return memory;
}

void shadow_boot(void) {
    uintptr_t cells = (uintptr_t)reserve(2 * CELLS_BYTES, MADV_NOHUGEPAGE);
    lowest = highest = (state_name *)align_down(cells + CELLS_BYTES, HUGE_PAGE_BYTES);
    KERNEL(madvise, highest, CELLS_BYTES, MADV_HUGEPAGE);
    shadow.chunks = reserve(ADDRESS_LIMIT / CHUNK_BYTES * sizeof *shadow.chunks, MADV_NOHUGEPAGE);
    shadow.chunk_limit = ADDRESS_LIMIT / CHUNK_BYTES;
    states_boot();
}

static NOINLINE void forget_transitions(void) {
    layout_discard(shadow.transitions, sizeof shadow.transitions);
}

static NOINLINE void collect(void) {
    states_collect(lowest, highest - lowest);
    forget_transitions();
}

void shadow_begin_run(void) {
    if (UNLIKELY(!states_begin_run()))
        collect();
    else if (UNLIKELY(!clocks_latest_epoch))
        forget_transitions();
}

// NULL if the address has none yet.
INLINE state_name *find_cell(uintptr_t address) {
    state_name *chunk = address < ADDRESS_LIMIT ? shadow.chunks[address / CHUNK_BYTES] : NULL;
    return chunk ? &chunk[address % CHUNK_BYTES / GRANULE_BYTES] : NULL;
}

static NOINLINE state_name *make_chunk(uintptr_t address) {
    if (highest - lowest < SMALL_CHUNKS * CHUNK_CELLS ||
        span_contains((struct span){LAYOUT_STACKS, LAYOUT_HEAP}, address))
        return lowest -= CHUNK_CELLS;
    return (highest += CHUNK_CELLS) - CHUNK_CELLS;
}

INLINE state_name *make_cell(uintptr_t address) {
    state_name **chunk = &shadow.chunks[address / CHUNK_BYTES];
    if (UNLIKELY(!*chunk))
        *chunk = make_chunk(address);
    return &(*chunk)[address % CHUNK_BYTES / GRANULE_BYTES];
}

INLINE uint8_t bytes_of(size_t first, size_t size) {
    return ((1U << size) - 1) << first;
}

INLINE bool can_race(unsigned a, unsigned b) {
    return (a | b) & EFFECT_WRITE && !(a & b & EFFECT_ATOMIC);
}

// Whether all that can race with the earlier kind can race with the later.
INLINE bool supersedes(unsigned later, unsigned earlier) {
    return !(earlier & ~later & EFFECT_WRITE) && !(later & ~earlier & EFFECT_ATOMIC);
}

static NOINLINE state_name advance(state_name state, const struct walk *walk, uintptr_t granule) {
    const uint32_t *clock = lane_self()->clock;
    struct mark own = walk->mark, *end = states_draft();
    uint8_t bytes = own.bytes;
    for (const struct mark *old = states_marks(state); old->bytes; old++) {
        struct mark mark = *old;
        uint8_t shared = mark.bytes & bytes;
        if (UNLIKELY(mark.kind == EFFECT_FREE))
            race_fail(walk->access, old, granule + __builtin_ctz(bytes));
        if (mark.epoch > clock[mark.seat]) {
            if (UNLIKELY(shared && can_race(own.kind, mark.kind)))
                race_judge(walk->access, old, granule + __builtin_ctz(shared));
        } else if (mark.epoch == own.epoch && mark.kind == own.kind && mark.origin == own.origin) {
            own.bytes |= mark.bytes;
            continue;
        } else if (supersedes(own.kind, mark.kind)) {
            mark.bytes &= ~bytes;
        } else if (mark.epoch == own.epoch && supersedes(mark.kind, own.kind)) {
            own.bytes &= ~mark.bytes;
        }
        if (mark.bytes && own.kind != EFFECT_FREE)
            *end++ = mark;
    }
    if (own.bytes)
        *end++ = own;
    return states_name(end);
}

// Moves a cell on, and then as many after it, short of `end`, as were in the same state. Returns
// how many it moved.
INLINE size_t update(state_name *cell, const state_name *end, struct walk *walk, uintptr_t address,
                     size_t size) {
    if (UNLIKELY(states_store.used > states_store.limit))
        collect();
    state_name state = *cell;
    struct mark *own = &walk->mark;
    size_t first = address % GRANULE_BYTES, slot = (state + own->origin * 37) % TRANSITION_SLOTS;
    struct transition *known = &shadow.transitions[own->kind][size - 1][first][slot];
    uint64_t key = shadow_key((uint64_t)own->epoch << 32, state);
    if (known->key != key || known->origin != own->origin) {
        own->bytes = bytes_of(first, size);
        *known = (struct transition){key, advance(state, walk, address - first), own->origin};
    }
    state_name next = known->next, *last = cell;
    do
        *last++ = next;
    while (last < end && *last == state);
    return last - cell;
}

INLINE struct walk begin_walk(const struct memory_access *access, uint32_t origin) {
    return (struct walk){
        access, {lane_self()->epoch, origin, worker_seat(engine.current), 0, access->kind}};
}

// A wild access is left to fault.
INLINE uintptr_t end_of(const struct memory_access *access) {
    bool is_wild = access->address >= ADDRESS_LIMIT || access->size > CELLS_BYTES / 16;
    return is_wild ? 0 : lesser(access->address + access->size, ADDRESS_LIMIT);
}

INLINE uintptr_t end_in_chunk(uintptr_t address, uintptr_t end) {
    return lesser(end, align_down(address, CHUNK_BYTES) + CHUNK_BYTES);
}

void shadow_record(const struct memory_access *access, uint32_t origin) {
    struct walk walk = begin_walk(access, origin);
    for (uintptr_t address = access->address, end = end_of(access); address < end;) {
        size_t size = lesser(end - address, GRANULE_BYTES - address % GRANULE_BYTES);
        size_t whole = size == GRANULE_BYTES ? (end_in_chunk(address, end) - address) / size : 0;
        state_name *cell = make_cell(address);
        address += size * update(cell, cell + whole, &walk, address, size);
    }
}

void shadow_record_sparsely(const struct memory_access *access, uint32_t origin) {
    struct walk walk = begin_walk(access, origin);
    for (uintptr_t address = access->address, end = end_of(access); address < end;) {
        uintptr_t stop = end_in_chunk(address, end);
        state_name *first = find_cell(address);
        size_t count = first ? (stop - address) / GRANULE_BYTES : 0;
        for (size_t i = 0; i < count;)
            i += states_is_empty(first[i]) ? 1
                                           : update(first + i, first + count, &walk,
                                                    address + i * GRANULE_BYTES, GRANULE_BYTES);
        address = stop;
    }
}

static const struct mark *marks_at(uintptr_t address) {
    const state_name *cell = find_cell(address);
    return states_marks(cell ? *cell : 0);
}

bool shadow_is_contested(const struct memory_access *access) {
    uint8_t bytes = bytes_of(access->address % GRANULE_BYTES, access->size);
    for (const struct mark *mark = marks_at(access->address); mark->bytes; mark++)
        if (mark->bytes & bytes && (mark->kind | access->kind) & EFFECT_WRITE &&
            mark->epoch > lane_self()->clock[mark->seat])
            return true;
    return false;
}

const struct mark *shadow_find_free(uintptr_t address) {
    const struct mark *mark = marks_at(address);
    return mark->kind == EFFECT_FREE ? mark : NULL;
}

void shadow_forget(struct span span) {
    for (uintptr_t address = span.begin, stop; address < span.end; address = stop) {
        stop = end_in_chunk(address, span.end);
        state_name *cell = find_cell(address);
        if (cell)
            memset(cell, 0, (stop - address + GRANULE_BYTES - 1) / GRANULE_BYTES * sizeof *cell);
    }
}
