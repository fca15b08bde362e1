// What a strategy remembers of states, and of the actions taken in them, in a fixed space.
//
// It is a cache: two entries may want one cell, and then one is forgotten. The cells of a state lie
// side by side, so that a pick touches few lines of memory.
#pragma once

#include "runtime/strategy/kit/pick.h"
#include "runtime/strategy/kit/roster.h"

enum { TABLE_BITS = 20, TABLE_CELLS = 1 << TABLE_BITS };

// A state has an entry of its own, and one for each action.
enum { ENTRY_STATE, ENTRY_FIRST_ACTION };

struct cell {
    uint32_t check : 31;
    uint32_t reused : 1;
    union {
        uint32_t count;
        uint32_t state;
        float value;
    };
};

// Zeroed at first, and kept between runs.
struct table {
    struct roster roster;
    _Alignas(64) struct cell cells[TABLE_CELLS];
};

_Static_assert(sizeof(struct table) + PAGE_BYTES <= STRATEGY_MEMORY_BYTES, "it must fit");

// The table's name for the state with this hash. It is never 0.
INLINE uint32_t table_state(uint64_t hash) {
    return hash_mix(hash) >> 32 | 1;
}

// Workers' entries follow a state's own, and values' entries come before it.
INLINE uint32_t table_worker_entry(struct table *table, const struct worker *worker) {
    return ENTRY_FIRST_ACTION + roster_number(&table->roster, worker);
}

INLINE uint32_t table_value_entry(uint32_t value) {
    return -1 - value;
}

INLINE struct cell *table_cell(struct table *table, uint32_t state, uint32_t entry) {
    return &table->cells[((state >> (32 - TABLE_BITS)) + entry) % TABLE_CELLS];
}

// A copy of an entry, whose contents are zero if it is unknown.
INLINE struct cell table_read(struct table *table, uint32_t state, uint32_t entry) {
    struct cell cell = *table_cell(table, state, entry);
    cell.count = cell.check == state >> 1 ? cell.count : 0;
    return cell;
}

// An entry to write to, zeroed if it is new. Most states are met only once, so an entry that has
// been used again survives most attempts to take its cell. The loser's writes go nowhere.
INLINE struct cell *table_write(struct table *table, uint32_t state, uint32_t entry) {
    enum { EVICTION_ODDS = 16 };
    static struct cell nowhere;
    struct cell *cell = table_cell(table, state, entry);
    if (cell->check == state >> 1) {
        cell->reused = true;
        return cell;
    }
    if (cell->reused && !pick_odds(EVICTION_ODDS))
        cell = &nowhere;
    *cell = (struct cell){.check = state >> 1};
    return cell;
}

// Counts a visit to a state, and returns how many there have been.
INLINE uint32_t table_visit(struct table *table, uint32_t state) {
    struct cell *cell = table_write(table, state, ENTRY_STATE);
    return cell->count += cell->count != UINT32_MAX;
}
