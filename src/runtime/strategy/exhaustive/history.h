// The steps of the current run, with all that each one touched.
#pragma once

#include "runtime/engine/order.h"
#include "runtime/strategy/exhaustive/frontier.h"

enum {
    HORIZON = 32000,     // steps that are recorded, so that a position fits in an int16_t
    MAX_RECORDED = 1024, // workers
    MAX_DEEDS = HORIZON + MAX_RECORDED,
    MAX_MARKS = 1 << 17,
    WORD_BYTES = 8,
};

enum deed_flag {
    DEED_FORCED = 1,     // a move decided it, or one of its values
    DEED_HEAD = 2,       // and that move is the point of a task
    DEED_VARIANT = 4,    // it chose a value other than 0
    DEED_SWEEPS = 8,     // it conflicts with everything
    DEED_EXITS = 16,     // it conflicts with everything that has a footprint
    DEED_TIMED = 32,     // it waited with a deadline
    DEED_ONLY_READ = 64, // it announced a write, and turned out to read
    DEED_MAY_STAY = 128, // the worker before it could have gone on, and had not given way
};

// A step as it was taken or, after the last of those, one that was still pending at the end.
// Positions count from 0. Fields that refer to one hold it plus one, so that 0 is none.
struct deed {
    uint64_t enabled; // among the first 64 seats, just before it
    uintptr_t site;
    uint32_t name;  // of its worker, cut short
    uint32_t check; // of the run up to and including it
    uint32_t choice_index, first_move;
    uint32_t first_mark, first_extra, end_mark; // those that it announced come first
    uint16_t worker, seat;                      // the first is a serial number
    uint16_t previous;                          // by the same worker, or else its creation
    uint16_t cause;                             // the send of what it received
    uint8_t operation, flags;
    bool is_inevitable; // its prerequisites order it after all that it conflicts with
};

// A touch that lies within one word.
struct mark {
    struct touch touch;
    uint32_t previous, previous_write; // on the same word, each plus one; only races.c sets these
    uint16_t deed;
    bool releases; // until this step, nobody who waited for the object was enabled
};

extern HIDDEN struct history {
    uint32_t count;   // of the steps taken
    uint32_t end;     // with the pending ones
    uint32_t workers; // how many were created
    uint32_t mark_count;
    struct deed deeds[MAX_DEEDS];
    struct mark marks[MAX_MARKS];
} history;

INLINE uint32_t history_name(const struct worker *worker) {
    return (uint32_t)worker->name;
}

INLINE uint32_t history_check(uint32_t before, uint32_t name, enum operation operation) {
    return (before + name + operation + 1) * 0x9e3779b1;
}

INLINE bool deed_is_local(const struct deed *deed) {
    return deed->first_mark == deed->end_mark && !(deed->flags & DEED_EXITS);
}

// Starts with a step of main's that stands for all that it does alone.
void history_begin(void);

bool history_is_full(void);
void history_add_worker(const struct worker *worker);

// The live worker with a name, or NO_SEAT.
uint32_t history_find_seat(uint32_t name);

// Records the step that a worker has announced, as taken.
struct deed *history_add(const struct worker *worker, const struct seats *enabled);

// Makes the running worker's announced step part of the last one.
void history_extend(void);

// Stops listening, and records as pending the announced steps of the workers in `pending`.
void history_close(const struct seats *pending);

// Adds to the footprint of the latest step, be it taken or pending.
void history_touch(struct touch touch);

// Makes sure that a step touches what was assumed of it, besides what it announced, and no more.
// If it does not, learns a lesson after which it will.
void history_verify(const struct deed *deed, const struct touch *assumed, size_t count);

// Learns that the steps of its worker at its site conflict with everything.
void history_distrust(const struct deed *deed);

bool history_conflict(const struct deed *a, const struct deed *b);
