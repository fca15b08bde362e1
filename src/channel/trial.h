// What shrinking adds to the channel: see docs/shrinking.md.
//
// A *trial* asks a job that stays alive to run variants of a failing test, until one ends as
// wanted. The tool writes the question and raises `asked`; the runtime runs, raises `answered` and
// rings the bell. Workers go by the hash of their ancestry, which no schedule and no removal
// changes.
#pragma once

#include "channel/step.h"

#include <stdatomic.h>

enum {
    MAX_BEATS = 1 << 26,
    MAX_ROLES = 1 << 22,
    MAX_REMOVALS = 1 << 22,
    MAX_PINS = 1 << 24,
    MAX_STUCK_SITES = 256,
};

#define NO_BEAT UINT32_MAX

// A worker's marked operations are numbered from 1, removed ones included. 0 is the thread itself.
enum { WHOLE_THREAD = 0 };
#define LAST_OPERATION UINT32_MAX

struct removal {
    uint64_t worker;
    uint32_t first, last;
};

enum value_source { SOURCE_CHOOSE, SOURCE_RAND, SOURCE_COUNT };

// A value that stays the same whatever else is removed or reordered.
struct pin {
    uint64_t worker;
    uint32_t operation; // the enclosing one, or 0
    uint32_t source;
    uint64_t ordinal; // among those from that source in that operation, or outside all
    uint64_t value;
};

static inline int order_of(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static inline int pin_compare(const void *first, const void *second) {
    const struct pin *a = first, *b = second;
    if (a->worker != b->worker)
        return order_of(a->worker, b->worker);
    if (a->operation != b->operation)
        return order_of(a->operation, b->operation);
    return a->source != b->source ? order_of(a->source, b->source)
                                  : order_of(a->ordinal, b->ordinal);
}

// Ranges that overlap are equal.
static inline int removal_compare(const void *first, const void *second) {
    const struct removal *a = first, *b = second;
    if (a->worker != b->worker)
        return order_of(a->worker, b->worker);
    return (a->first > b->last) - (a->last < b->first);
}

// How the test that runs differs from the program's own. A replay obeys it too. Both are sorted.
struct reduction {
    uint32_t removal_count, pin_count;
    struct removal removals[MAX_REMOVALS];
    struct pin pins[MAX_PINS];
};

struct role {
    uint64_t name;
    uint32_t serial;
    uint32_t operations; // how many it began or skipped
    uint32_t first_beat; // only in a script
    bool is_thread;      // and so can be removed
};

static inline int role_compare(const void *a, const void *b) {
    return order_of(((const struct role *)a)->name, ((const struct role *)b)->name);
}

enum beat_flag {
    BEAT_PREEMPTS = 1,
    BEAT_EARLY = 2,    // its deadline came while others could run
    BEAT_SPURIOUS = 4, // it met a spurious event
    BEAT_RUNS_ON = 8,  // in a script: the worker then goes on until it blocks or gives way
};

// One step, as little as it takes to find it again in a run that differs.
struct beat {
    uintptr_t site;    // 0 in a script matches any
    uint32_t role;     // an index into `roles`
    uint32_t position; // how many beginnings and ends of operations the worker had passed
    uint32_t next;     // only in a script: the role's next beat
    uint16_t waiter;   // which one it woke, if it had a choice
    uint8_t operation, flags;
};

// How hard a schedule is to read. Each member only grows during a run.
struct cost {
    uint64_t disruptions; // preemptions and oddities
    uint64_t oddities;    // early deadlines and spurious events
    uint64_t length;      // steps, with a surcharge for each switch
};

static inline bool cost_is_less(const struct cost *a, const struct cost *b) {
    if (a->disruptions != b->disruptions)
        return a->disruptions < b->disruptions;
    return a->oddities != b->oddities ? a->oddities < b->oddities : a->length < b->length;
}

// A schedule, either to follow or as it went.
struct script {
    uint32_t role_count, beat_count;
    struct role roles[MAX_ROLES]; // sorted by name to follow, and by serial number as it went
    struct beat beats[MAX_BEATS];
};

enum method {
    METHOD_RECORD,       // follow `job.cues` exactly, and take that failure as the one to keep
    METHOD_GUIDED,       // follow the script as far as it can be, and in later runs stray from it
    METHOD_NEARBY,       // stray from the first run on
    METHOD_UNCONTROLLED, // any schedule
};

enum goal { GOAL_SAME_FAILURE, GOAL_SAME_KIND, GOAL_PASS, GOAL_ANY_ENDING };

// What costs time besides steps, in steps. These are constants, and not measured, so that a result
// does not depend on the machine.
enum {
    WORKER_EFFORT = 4,
    RUN_EFFORT = 40,
    TRAP_EFFORT = 60, // a system call
    UNWIND_EFFORT = 200,
    QUESTION_EFFORT = 400,
    FORK_EFFORT = 3000,
    SPIN_EFFORT = 4000,    // the watchdog has to see a loop repeat, in real time
    WAIT_EFFORT = 1000000, // for the outside world, in vain
};

struct question {
    enum method method;
    enum goal goal;
    uint32_t kind;      // for GOAL_SAME_KIND: an `enum failure_kind`
    uint32_t runs;      // the most to make
    uint32_t lookahead; // in a worker's own steps
    uint64_t seed;
    uint64_t effort;    // the most to spend: see `answer.effort`
    uint64_t max_steps; // of one run
    struct cost bound;  // a run must cost less
    bool unmarked;      // the script and the pins know nothing of operations
    bool free_values;   // heddle_choose ignores the pins
    bool pins_rand;     // what `rand` gives is pinned too
};

struct answer {
    bool found; // by the latest run, which `job.choices` and `trial.take` describe
    uint32_t runs;
    uint64_t effort; // steps taken, and the same measure of all else that costs time
    struct cost cost;
    uint32_t ending, kind; // as in `job.outcome`, which a new runner overwrites
};

// What must survive.
struct wanted {
    uint64_t signature;
    bool is_deadlock;
    uint32_t site_count;
    uintptr_t sites[MAX_STUCK_SITES]; // where a deadlock's workers stand
};

struct trial {
    _Atomic uint32_t asked, answered;
    _Atomic bool hurried; // the tool wants an answer after this run
    bool is_running;
    struct question question;
    struct answer answer;
    struct wanted wanted;
    struct script script, take;
    uint32_t fresh_count;
    struct pin fresh[MAX_PINS]; // the values of the latest run that had no pin
};
