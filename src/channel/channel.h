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
#include "channel/coverage.h"
#include "channel/expedition.h"
#include "channel/story.h"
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

// One choice for a replay to make, and what it must find there.
struct cue {
    choice choice;
    int32_t operation; // of a CHOICE_WORKER's step, or -1 to leave it unchecked
    uint64_t site;     // its site less the executable's bias, or 0 to leave it unchecked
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
