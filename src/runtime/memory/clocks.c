#include "runtime/memory/clocks.h"

#include "runtime/engine/run.h"

#include <string.h>

enum {
    FIRST_SLOT_BITS = 8,
    ROW_EPOCHS = MAX_SEATS + 16, // the excess keeps rows out of each other's cache sets
    OLD_AGE = 1 << 30,           // the counter starts again before a run that would begin past this
};

// A worker's three clocks. The second is its clock at its last release fence, and the third is what
// its relaxed loads have seen, for its next acquire fence.
enum row { ROW_NOW, ROW_FENCED, ROW_GLIMPSED, ROWS };

#define ROWS_BYTES ((size_t)ROWS * MAX_SEATS * ROW_EPOCHS * sizeof(uint32_t))
#define ARENA_BYTES (TERABYTE / 4)

typedef int32_t quad __attribute__((vector_size(16)));

// Something that has been released to.
struct beacon {
    uintptr_t address;
    uint32_t *clock;
    uint64_t run; // a slot from another run is free
    uint16_t width, capacity;
    uint16_t head; // the seat that began the release sequence
    uint8_t size;
};

struct lane lanes[MAX_SEATS];
uint32_t clocks_latest_epoch;

static uint32_t *rows, *arena, *arena_next;
static uint32_t first_epoch;

// Open addressing by granule, so that accesses of different sizes find each other.
static struct {
    struct beacon *slots;
    uint32_t bits;
    size_t count;
    uint64_t run;
} table = {.bits = FIRST_SLOT_BITS, .run = 1};

INLINE uint32_t *row_of(enum row row) {
    return rows + ((size_t)row * MAX_SEATS + worker_seat(engine.current)) * ROW_EPOCHS;
}

INLINE uint32_t width_now(void) {
    return align_up(engine.seats_used, 4);
}

INLINE void join(uint32_t *clock, const uint32_t *other, uint32_t width) {
    quad *ours = (quad *)clock;
    const quad *theirs = (const quad *)other;
    for (uint32_t i = 0; i < width / 4; i++)
        ours[i] ^= (ours[i] ^ theirs[i]) & (theirs[i] > ours[i]);
}

INLINE struct beacon *first_slot(uintptr_t address) {
    return &table.slots[address / 8 * HASH_SPREAD >> (64 - table.bits)];
}

INLINE struct beacon *next_slot(const struct beacon *slot) {
    return &table.slots[(slot - table.slots + 1) & (((size_t)1 << table.bits) - 1)];
}

// The address's beacon, or the free slot where it belongs.
INLINE struct beacon *find(uintptr_t address) {
    struct beacon *slot = first_slot(address);
    while (slot->run == table.run && slot->address != address)
        slot = next_slot(slot);
    return slot;
}

static NOINLINE void grow_table(void) {
    struct beacon *old = table.slots;
    size_t count = (size_t)1 << table.bits++;
    table.slots = layout_reserve(2 * count * sizeof *old);
    for (size_t i = 0; i < count; i++)
        if (old[i].run == table.run)
            *find(old[i].address) = old[i];
    layout_discard(old, count * sizeof *old);
}

static NOINLINE void widen(struct beacon *beacon) {
    uint32_t width = width_now();
    if (width > beacon->capacity) {
        beacon->capacity = lesser(greater(width, 2 * (size_t)beacon->capacity), MAX_SEATS);
        beacon->clock = memcpy(arena_next, beacon->clock, beacon->width * sizeof(uint32_t));
        arena_next += beacon->capacity;
    }
    beacon->width = width;
}

INLINE struct beacon *enter(uintptr_t address, size_t size) {
    if (UNLIKELY(table.count >> (table.bits - 1)))
        grow_table();
    struct beacon *beacon = find(address);
    if (beacon->run != table.run) {
        *beacon = (struct beacon){.address = address, .clock = arena, .run = table.run};
        table.count++;
    }
    beacon->size = size;
    if (beacon->width < width_now())
        widen(beacon);
    return beacon;
}

void clocks_boot(void) {
    rows = layout_reserve(ROWS_BYTES);
    arena = arena_next = layout_reserve(ARENA_BYTES);
    table.slots = layout_reserve(sizeof *table.slots << table.bits);
}

void clocks_begin_run(void) {
    if (UNLIKELY(clocks_latest_epoch > OLD_AGE)) {
        layout_discard(rows, ROWS_BYTES);
        layout_discard(arena, ARENA_BYTES);
        clocks_latest_epoch = 0;
    }
    first_epoch = clocks_latest_epoch + 1;
    arena_next = arena;
    table.run++;
    table.count = 0;
    lanes[0].ignoring = 0;
    clocks_end_epoch();
}

void clocks_begin_epoch(void) {
    if (UNLIKELY(clocks_latest_epoch == INT32_MAX))
        run_cut();
    struct lane *lane = lane_self();
    lane->clock = row_of(ROW_NOW);
    lane->epoch = lane->clock[worker_seat(engine.current)] = ++clocks_latest_epoch;
}

bool clocks_begin_worker(uintptr_t object) {
    uint32_t seat = worker_seat(engine.current), last = row_of(ROW_NOW)[seat];
    const struct beacon *creation = find(object);
    bool is_exact = last < first_epoch || (creation->run == table.run && seat < creation->width &&
                                           creation->clock[seat] >= last);
    lane_self()->ignoring = 0;
    clocks_end_epoch();
    clocks_acquire(object);
    return is_exact;
}

void clocks_acquire(uintptr_t object) {
    const struct beacon *beacon = find(object);
    if (beacon->run == table.run)
        join(row_of(ROW_NOW), beacon->clock, beacon->width);
}

void clocks_release(uintptr_t object) {
    clocks_store(object, 1, true, true);
}

void clocks_load(uintptr_t address, size_t size, bool acquires) {
    uint32_t *clock = row_of(acquires ? ROW_NOW : ROW_GLIMPSED);
    for (uintptr_t granule = align_down(address, 8); granule < address + size; granule += 8)
        for (struct beacon *slot = first_slot(granule); slot->run == table.run;
             slot = next_slot(slot))
            if (slot->address < address + size && address < slot->address + slot->size)
                join(clock, slot->clock, slot->width);
}

INLINE void store(uintptr_t address, size_t size, const uint32_t *clock, bool is_update) {
    struct beacon *beacon = enter(address, size);
    // In C11, though not in C++20, a sequence goes on through the stores of the worker at its head.
    if (is_update || beacon->head == worker_seat(engine.current))
        join(beacon->clock, clock, beacon->width);
    else
        memcpy(beacon->clock, clock, beacon->width * sizeof *clock);
    if (!is_update || clock == row_of(ROW_NOW))
        beacon->head = worker_seat(engine.current);
}

void clocks_store(uintptr_t address, size_t size, bool releases, bool is_update) {
    const uint32_t *clock = row_of(releases ? ROW_NOW : ROW_FENCED);
    for (size_t done = 0; done < size; done += 8)
        store(address + done, lesser(size, 8), clock, is_update);
    if (releases)
        clocks_end_epoch();
}

void clocks_fence(bool acquires, bool releases) {
    if (acquires)
        join(row_of(ROW_NOW), row_of(ROW_GLIMPSED), width_now());
    if (releases) {
        join(row_of(ROW_FENCED), row_of(ROW_NOW), width_now());
        clocks_end_epoch();
    }
}
