// What the jobs of an exhaustive search share.
//
// The search is a tree of *tasks*. Each is one run, and yields the tasks below it. No task needs to
// know how any other turned out, so any job can take any task, on this machine or another.
//
// A run may teach a *lesson*, such as that two kinds of message conflict. Every task must be made
// and run under the same lessons, so each new one starts the search again, as a new *generation*.
#pragma once

#include "channel/step.h"

#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

enum { MAX_LESSONS = 1 << 14, POOL_BYTES = 4 << 20, TASK_STACK_BYTES = 256 << 20 };

enum gap {
#define GAP(id, text) GAP_##id,
#include "channel/gaps.def"
#undef GAP
    GAP_COUNT
};

struct lesson {
    uint64_t key;
    struct touch touch;
};

// Tasks lie end to end. Each begins and ends with its size, as a uint64_t.
struct expedition {
    _Atomic bool is_locked; // guards all but the atomic fields
    _Atomic uint32_t generation;
    _Atomic uint32_t level; // of dfs: every schedule with fewer preemptions has been explored
    _Atomic bool is_wanted; // somebody is idle, so whoever has tasks to spare should pool them
    _Atomic bool is_exhausted, is_proven;

    _Alignas(64) _Atomic uint32_t gaps; // a bit for each
    char gap_detail[256];               // of GAP_UNCHECKED
    _Atomic bool is_unordered;          // dfs had no room to keep to the order of its levels
    _Atomic uintptr_t runtime_address;  // lessons hold addresses, which must mean the same to all

    _Alignas(64) bool is_open; // tasks also come from other machines, so the tool decides the end
    bool is_begun;             // somebody has taken the root
    uint32_t busy;             // jobs that hold tasks of this level
    uint32_t waiting;          // and idle ones that hold tasks of the next
    uint32_t lesson_count;
    struct lesson lessons[MAX_LESSONS];
    size_t pool_bytes;
    _Alignas(8) unsigned char pool[POOL_BYTES];
};

struct task_stack {
    size_t bottom, top;
    _Alignas(8) unsigned char bytes[TASK_STACK_BYTES];
};

// One job's part.
struct trail {
    uint64_t all_steps; // in every generation
    uint32_t generation, level;
    bool is_busy, is_waiting;

    // The runs of this generation, and an estimate of their share of the whole tree.
    uint64_t runs, steps;
    double share;

    struct task_stack stacks[2]; // for this level and the next, in turn
};

static inline bool expedition_try_lock(struct expedition *expedition) {
    return !atomic_exchange_explicit(&expedition->is_locked, true, memory_order_acquire);
}

static inline void expedition_unlock(struct expedition *expedition) {
    atomic_store_explicit(&expedition->is_locked, false, memory_order_release);
}

// The rest need the lock.

// False if it was known. There must be room.
static inline bool expedition_add_lesson(struct expedition *expedition,
                                         const struct lesson *lesson) {
    for (uint32_t i = 0; i < expedition->lesson_count; i++)
        if (memcmp(&expedition->lessons[i], lesson, sizeof *lesson) == 0)
            return false;
    expedition->lessons[expedition->lesson_count++] = *lesson;
    return true;
}

static inline void expedition_restart(struct expedition *expedition) {
    expedition->busy = expedition->waiting = 0;
    expedition->pool_bytes = 0;
    expedition->level = 0;
    expedition->gaps = 0;
    expedition->is_unordered = false;
    expedition->is_begun = expedition->is_open; // the tool says who takes the root
    expedition->generation++;
}

static inline bool expedition_is_idle(const struct expedition *expedition) {
    return expedition->is_begun && !expedition->busy && !expedition->pool_bytes;
}

// For an idle one: on to the next level, or the end.
static inline void expedition_advance(struct expedition *expedition, bool has_next_level) {
    if (!has_next_level) {
        expedition->is_proven = !expedition->gaps;
        expedition->is_exhausted = true;
        return;
    }
    expedition->busy = expedition->waiting;
    expedition->waiting = 0;
    expedition->level++;
}
