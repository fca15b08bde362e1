// The memory that `heddle` shares with the runtime inside the program's process.
//
// A *search* is one `struct search`, shared by its jobs. A *job* is one launch of the program with
// its own `struct job`: it stops before main, and runs schedules until the search's budget is spent
// or one fails in a new way. Then it sets `job.state` and exits. Launching the program again on the
// same `struct job` carries on where it left off. A replay is a search of one job and one schedule.
//
// Both structures live in sparse, zero-filled memory files, so only what is used costs memory. The
// program can overwrite them, so the tool trusts no count, index or string in a `struct job`.
#pragma once

#include "channel/census.h"
#include "channel/expedition.h"
#include "channel/step.h"
#include "channel/trial.h"

#include <stdatomic.h>

// Set, to any value, in the environment of a launch. The runtime must come first in LD_PRELOAD. It
// removes itself and this variable, and also LD_BIND_NOW if that has the value CHANNEL_BIND_NOW.
#define CHANNEL_VARIABLE "HEDDLE_CHANNEL"
#define CHANNEL_BIND_NOW "heddle"

// The descriptors that a launch inherits, high enough not to renumber the program's own. Besides
// them, 0 is a pipe with no writer, and 1 and 2 are one pipe that the tool drains.
enum channel_descriptor {
    CHANNEL_FD_SEARCH = 1000,
    CHANNEL_FD_JOB,
    CHANNEL_FD_INPUT,   // the tool's own standard input
    CHANNEL_FD_SPOOL,   // a memory file of all that any run has read from it
    CHANNEL_FD_BELL,    // an eventfd, raised when a job finishes its first schedule
    CHANNEL_FD_RUNTIME, // the runtime itself: LD_PRELOAD cannot name a path with a space or colon
    CHANNEL_FD_END,
};

enum {
    MAX_SEATS = 1 << 14,   // workers alive at once
    MAX_WORKERS = 1 << 22, // workers created in one run
    MAX_STEPS = 1 << 30,
    MAX_CHOICES = MAX_STEPS + (MAX_STEPS >> 1),
    MAX_PARAMETERS = 4,
    MAX_PARTS = 48,    // of a combination of strategies
    CURVE_POINTS = 50, // at which the count of states is noted
    MAX_SHARDS = 1 << 16,
    MAX_FRAMES = 32,
    MAX_STACKS = 1 << 16,
    MAX_MODULES = 512,
    MAX_SIGNATURES = 256,
    MAX_BUSY_SITES = 16,
    MAX_SITES = 512, // that are promoted, and that are muted
    SHOWN_LOCKS = 4,
    STACKED_EVENTS = 1 << 16, // a replay takes stacks for this many of its last choices
    MAX_ASIDES = 1 << 20,     // and keeps this many of its last asides
    MAX_HOMES = 1 << 20,
    OUTPUT_BYTES = 1 << 16,
    MESSAGE_BYTES = 1024,
    PATH_BYTES = 4096,
    LEARNED_BYTES = 1 << 30,
    TEXT_BYTES = 1 << 22, // of all the different names in a story
    SHOWN_LETTERS = 16,   // of each inbox
    MAX_FEATURES = 1 << 16,
    FEATURE_NAME_BYTES = 128,
    NO_WORKER = -1,
};

enum strategy_id {
#define STRATEGY(id, ...) STRATEGY_##id,
#include "channel/strategies.def"
#undef STRATEGY
    STRATEGY_COUNT
};

static inline bool strategy_is_exhaustive(enum strategy_id id) {
    return id == STRATEGY_dfs || id == STRATEGY_dpor;
}

enum failure_kind {
#define FAILURE(id, name) FAILURE_##id,
#include "channel/failures.def"
#undef FAILURE
    FAILURE_KIND_COUNT
};

enum caveat_kind {
#define CAVEAT(id, text) CAVEAT_##id,
#include "channel/caveats.def"
#undef CAVEAT
    CAVEAT_KIND_COUNT
};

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

struct search {
    struct plan plan;
    _Atomic uint64_t claimed;                    // schedules handed out to jobs
    _Atomic uint64_t signatures[MAX_SIGNATURES]; // of the failures seen; 0 ends the list
    _Atomic bool input_ended;                    // the spool is all there is; set it for a replay
    _Atomic bool awaiting_input;                 // a run is waiting for CHANNEL_FD_INPUT
    _Atomic bool has_effects;                    // a run wrote a file or bound a port

    // A switch just before an unlock differs from one just after only if some call can see that the
    // mutex is held without blocking. Runs take that step once any has made such a call.
    _Atomic bool unlock_steps;

    // A run all but reached the step limit while time was awaited, so later ones hurry the clock.
    _Atomic bool hurries;

    // What runs have learned for the model's members of these names. Every addition changes the
    // steps that later runs take, and is counted in `promotions`.
    _Atomic uint64_t promoted[MAX_SITES];
    _Atomic bool stack_steps;
    _Atomic uint32_t promotions;

    bool answers; // the tool attends to `job.question`

    // Loops that wait with no call and no repeating state, so that later runs preempt them sooner.
    _Atomic uintptr_t busy_sites[MAX_BUSY_SITES];

    struct expedition expedition;
};

// Innermost first, without the runtime's own frames. Every frame is a return address; for a fault
// or a preemption, the first is the instruction's address plus one. So look up `frame - 1`.
struct stack {
    uint32_t depth;
    uintptr_t frames[MAX_FRAMES];
};

// The first module is the executable.
struct module {
    uintptr_t bias, begin, end;
    char path[PATH_BYTES];
};

struct caveat {
    bool raised;
    char detail[128]; // may be empty
    struct stack stack;
};

enum ending {
    ENDING_PASSED,
    ENDING_FAILED,
    ENDING_CUT,       // by the step limit
    ENDING_ABANDONED, // cut for another reason, which a caveat gives
    ENDING_DIVERGED,  // a replay: cue number `choice_count` does not fit, and `message` says why
    ENDING_DISCARDED, // an exhaustive search had no use for it, so it does not count
    ENDING_RUNNING,
};

// How a job's latest run ended. Only `ending` and `choice_count` are set for one that passed.
struct outcome {
    enum ending ending;
    uint64_t choice_count;
    struct model model; // as it was in this run
    enum failure_kind kind;
    uint64_t signature; // equal for failures of the same kind at the same place
    int32_t worker;     // the serial number of the worker that failed, or NO_WORKER
    int32_t status;     // the exit status or the signal
    uint32_t line;      // with `file`, where an assertion says that it is; otherwise 0
    char file[PATH_BYTES];
    char message[MESSAGE_BYTES];
    struct stack stack;
};

// One choice for a replay to make, and what it must find there.
struct cue {
    choice choice;
    int32_t operation; // of a CHOICE_WORKER's step, or -1 to leave it unchecked
    uint64_t site;     // its site less the executable's bias, or 0 to leave it unchecked
};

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

// A state machine or monitor, a state of it, a rule of that state for an event, or a transition
// that the rule made, according to how many names are not empty.
struct feature {
    uint64_t key, count;
    char machine[FEATURE_NAME_BYTES], state[FEATURE_NAME_BYTES];
    char event[FEATURE_NAME_BYTES], target[FEATURE_NAME_BYTES];
};

// How often a job's runs have used each feature, in the order of the program's tables.
struct coverage {
    _Atomic uint32_t count;
    uint32_t slots[2 * MAX_FEATURES]; // by key: an index plus one
    struct feature features[MAX_FEATURES];
};

enum job_state {
    JOB_LAUNCHED, // set by the tool; still so at exit if the runtime never started
    JOB_RUNNING,
    JOB_FINISHED, // the budget is spent, or the replay is over: see `outcome`
    JOB_FAILED,   // a searched schedule failed: see `outcome`, `choices` and `output`
    JOB_BROKEN,   // the runtime could not go on, and `outcome.message` says why
};

// Counts over all launches of a job. The tool may read them at any time.
struct tally {
    _Atomic uint64_t schedules, failing, cut, abandoned;
    _Atomic uint64_t discarded; // runs that are not among `schedules`
    _Atomic uint64_t steps;
    _Atomic uint64_t interleaved; // schedules with more than one worker
    _Atomic uint64_t forks;
    _Atomic uint64_t workers; // the most that one run created
    _Atomic uint64_t digest;  // of every choice made, kept only if `job.keep_digest` is set
};

struct job {
    _Atomic enum job_state state;
    bool keep_digest;
    struct tally tally;
    uint64_t next_schedule, claimed_end; // the schedule numbers that this job has yet to run
    struct outcome outcome;
    enum strategy_id strategy; // the one that made the latest run, which `auto` varies

    // The end of the latest run's output: byte n is at `output[n % OUTPUT_BYTES]`.
    uint64_t output_length;
    uint64_t input_length; // how much of the spool it read
    char output[OUTPUT_BYTES];

    // Whether the suppressions match a return address. The tool answers, then clears the address.
    struct {
        _Atomic uintptr_t address;
        _Atomic enum muting answer;
    } question;

    struct caveat caveats[CAVEAT_KIND_COUNT];
    uint32_t module_count;
    struct module modules[MAX_MODULES];

    // The job's first schedule that passed, to show after a failure that the program still can.
    bool has_passed;
    struct model passing_model;
    uint64_t passing_count;
    choice passing[MAX_CHOICES];

    choice choices[MAX_CHOICES]; // of the latest run

    uint64_t cue_count;
    struct cue cues[MAX_CHOICES];
    struct story story;
    struct reduction reduction;
    struct trial trial;
    struct coverage coverage;
    struct trail trail;

    struct census distinct_schedules, states;
    uint64_t curve[CURVE_POINTS]; // states seen after each equal part of `plan.schedules`

    _Alignas(4096) unsigned char learned[LEARNED_BYTES]; // what strategies keep between runs
};
