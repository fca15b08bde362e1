// What the tool asks of a search.
#pragma once

#include "channel/sizes.h"

#include <stdbool.h>
#include <stdint.h>

enum strategy_id {
#define STRATEGY(id, ...) STRATEGY_##id,
#include "channel/strategies.def"
#undef STRATEGY
    STRATEGY_COUNT
};

static inline bool strategy_is_exhaustive(enum strategy_id id) {
    return id == STRATEGY_dfs || id == STRATEGY_dpor;
}

// All that decides how a run goes, besides the program and its choices. A trace stores it.
struct model {
    uint64_t max_steps;
    uint64_t allowance;  // nanoseconds for which early timeouts may hold runnable workers back
    uint64_t patience;   // real nanoseconds to wait for something outside Heddle's control
    uint64_t epoch;      // the wall clock when a run starts, in seconds since 1970
    uint32_t process_id; // what getpid returns; above any real one, so from 1 << 22
    uint32_t cpus;       // the CPU count that the program sees
    uint32_t spurious;   // spurious events allowed in a run
    bool unlock_steps;   // whether an unlock is a step of its own: see `search.unlock_steps`

    // For exhaustive search, in which a worker's next step must not depend on steps that it does
    // not conflict with. None is left out as needless, the end of a thread is one, and they take
    // no time.
    bool fine_steps;

    bool allow_races; // a race is no failure, and only promotes its sites
    bool suppresses;  // the user gave suppressions
    bool stack_steps; // a worker's volatile accesses to its own stack are steps

    // Sites whose plain accesses are steps, and frames that suppress a race. 0 ends each list. An
    // entry is a *location*: a hash of a module's name, above 32 bits of offset.
    uint64_t promoted[MAX_SITES], muted[MAX_SITES];
};

// What counts as the program's state: see runtime/strategy/kit/state.h.
enum abstraction { ABSTRACTION_DEFAULT, ABSTRACTION_INBOX, ABSTRACTION_CUSTOM, ABSTRACTION_USER };
#define ABSTRACTION_WORDS "default|inbox|custom|user"

struct recipe {
    enum strategy_id strategy;
    double parameters[MAX_PARAMETERS];
};

// Marks a muted location that suppresses a race only as the innermost frame.
#define LOCATION_ON_TOP ((uint64_t)1 << 62)

enum muting { MUTING_UNKNOWN, MUTING_NEVER, MUTING_ON_TOP, MUTING_ALWAYS };

enum backend { BACKEND_FIBERS, BACKEND_THREADS };
enum reset { RESET_IN_PLACE, RESET_FORK };

// What the tool asks for. It does not change while jobs run.
struct plan {
    struct model model;
    enum strategy_id strategy;
    double parameters[MAX_PARAMETERS];
    struct recipe parts[MAX_PARTS]; // if the strategy is a combination
    bool counts_states;             // fill `job.states` and `job.curve`
    enum abstraction counted_state;
    uint64_t seed;
    uint64_t schedules;          // over all jobs; UINT64_MAX for no limit
    uint32_t jobs;               // the most that may run at once
    uint64_t max_memory;         // resident bytes for each job, or 0 for no limit
    uint32_t preemption_bound;   // of dfs
    uint32_t shard, shard_count; // from 0; the count may be 0 for no shards
    enum backend backend;
    enum reset reset;
    bool keep_going;     // count failures with a known signature, and stop only for new ones
    bool coverage;       // fill `job.coverage`
    bool replay;         // follow `job.cues` once instead of searching, and fill `job.story`
    bool trials;         // answer `job.trial` instead of searching
    bool forward_output; // also write the program's output to the real descriptors
    bool debugger;       // do not fork, use real threads, and raise SIGTRAP at a failure
};
