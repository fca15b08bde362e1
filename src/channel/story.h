// What a replay collects for the report.
#pragma once

#include "channel/outcome.h"
#include "channel/step.h"

enum event_flag {
    EVENT_PREEMPTS = 1,  // the worker before could have gone on, and had not yielded
    EVENT_TIMED_OUT = 2, // the step ended a wait because its deadline came
    EVENT_HAS_VALUE = 4, // `value` is a result: waiters woken, a call's error number or count
    EVENT_RELAXED = 8, // an atomic's order is one of these three, or the last two, or else seq_cst
    EVENT_ACQUIRES = 16,
    EVENT_RELEASES = 32,
    EVENT_ONLY_READ = 64,    // an atomic wrote nothing, as when a comparison fails
    EVENT_INTERRUPTED = 128, // the worker ran for a signal or a cancellation, not for its step
    EVENT_HAS_BEFORE = 256,  // `before` is what the object held until then
    EVENT_HIDDEN = 1024,     // a choice that would tell a reader nothing; 512 is the trace's own
};

// One choice as a replay saw it. Only a CHOICE_WORKER has a step.
struct event {
    choice choice;
    uint32_t worker; // the serial number of the worker that stepped, or that asked
    uint32_t stack;  // an index into `story.stacks`; 0 is the empty stack
    uint32_t flags;
    uint32_t printed; // the low bits of `job.output_length` when the choice was made
    uint64_t value, before;
    struct step step;

    // For the library's steps. Like all texts, the first two are offsets into `story.text`.
    uint32_t label;  // the type of a message, or what a section is called
    uint32_t states; // those that state machines and monitors entered during the step

    // The index, plus one, of the step that sent what this one receives, or that ended its wait.
    uint32_t cause;
};

// What a worker did in the course of a step, with no chance of a switch before it.
struct aside {
    uint64_t after; // how many choices had been made
    struct event event;
};

// From some moment on, a range of addresses is a heap block or a frame of a worker's stack.
struct home {
    uint64_t since; // how many choices and asides there had been
    uintptr_t begin, end;
    uint32_t worker;
    uint32_t stack;                // that allocated a block
    uintptr_t site, frame_pointer; // where a frame stands; `site` is 0 for a block
};

// A worker, by serial number: its place in the order of creation. Main is 0 and is named 1; the
// others are named by their parent's name, a dot and their ordinal. The object of a create, join,
// detach or cancel step is WORKER_OBJECT plus the serial number of the worker that it acts on.
struct biography {
    int32_t parent;
    uint32_t ordinal; // from 1
    uintptr_t routine;
    uint32_t created_at; // an index into `story.stacks`
    bool finished;
    bool removed; // by `heddle minimize`: it skips its routine

    // Where an unfinished worker stood when the run ended.
    bool blocked;
    int32_t awaited; // the worker that holds what it waits for, or NO_WORKER
    uint32_t stack;
    struct step pending;

    // What the library knows. Only the first two are set for a finished worker.
    uint64_t id;                   // its heddle_id
    uint32_t title;                // a text to show in place of `routine`
    uint32_t pending_label, state; // texts
    bool idle;                     // blocked, but not stuck: a state machine with nothing to do
    uint32_t letter_count;         // in its inbox
    uint32_t first_letter;         // where the oldest SHOWN_LETTERS start in `story.letters`
};

struct unread {
    uint32_t type;   // a text
    uint32_t sender; // a serial number
};

#define WORKER_OBJECT ((uintptr_t)1 << 56)

// The library names a worker by a hash of its ancestry, which no schedule changes. Each aspect of
// it is an object of its own. An object with its top bit set is a hash of a registered name.
enum id_aspect { ID_LIFE, ID_INBOX, ID_START, ID_DROP, ID_SETTLE };

static inline uint64_t id_of_name(uint64_t name) {
    return (uint64_t)1 << 62 | name >> 10;
}

static inline uintptr_t id_object(uint64_t id, enum id_aspect aspect) {
    return id | (uint64_t)aspect << 58;
}

// 0 if the object is no aspect of an id.
static inline uint64_t id_of_object(uintptr_t object) {
    return object >> 62 == 1 ? id_of_name(object << 10) : 0;
}

// One side of a race, a use after free or a thread-safety violation.
struct witness {
    enum operation operation;
    int32_t worker; // NO_WORKER if nothing is known of this side
    uint64_t size;  // in bytes; 0 if unknown
    uint64_t after; // how many choices had been made; 0 if that was long before the end
    uint32_t lock_count;
    uintptr_t locks[SHOWN_LOCKS]; // the latest that the worker had taken and still held
    struct stack stack;
};

struct conflict {
    uintptr_t address; // a byte that both sides touch; 0 if the failure is of another kind
    struct witness earlier, later;
};

// What a replay collects. It has one event for each of the outcome's choices.
struct story {
    uint32_t worker_count;
    struct biography workers[MAX_WORKERS];
    struct stack stacks[MAX_STACKS];
    struct event events[MAX_CHOICES];

    uint64_t aside_count;
    struct aside asides[MAX_ASIDES]; // aside n is at `n % MAX_ASIDES`
    struct conflict conflict;
    uint32_t home_count;
    struct home homes[MAX_HOMES];

    uint32_t text_length, letter_count;
    char text[TEXT_BYTES]; // strings, of which the one at 0 is empty
    struct unread letters[MAX_SEATS * SHOWN_LETTERS];
};
