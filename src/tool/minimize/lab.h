// The tool's end of trials (see channel/trial.h): one launch of the program that stays alive, and
// the simplest failing run that it has made so far.
#pragma once

#include "tool/minimize/schedule.h"
#include "tool/search/replay.h"

enum { DEFAULT_LOOKAHEAD = 5 };

#define NO_BOUND ((struct cost){UINT64_MAX, UINT64_MAX, UINT64_MAX})

struct lab_settings {
    struct plan plan; // its seed, back end and reset
    uint64_t effort;  // the most to spend in all: see `answer.effort`
    double seconds;
    uint32_t lookahead;
    bool whole_runs; // a run that is cut short could leave files half written
    bool pins_rand;
};

struct lab {
    struct lab_settings settings;
    struct target *target;
    const struct trace *original;
    struct replay *replay;
    double deadline;
    uint64_t effort, runs, questions; // so far
    uint64_t max_steps;
    bool is_over;     // the budget is spent, or the launch is gone
    bool interrupted; // by the user
    struct schedule *best;
    GArray *pins; // of struct pin, sorted
};

// Starts the program, and repeats the trace's failure as the first `best`.
struct lab *lab_open(struct target *target, const struct trace *trace,
                     const struct lab_settings *settings, GError **error);
void lab_close(struct lab *lab);
DEFINE_SCOPED(lab, lab_close)

// Asks a question about `beats`, which have the roles of the best run. The lab fills in the seed,
// and the limits that it keeps. A failure that is found becomes the best run.
bool lab_ask(struct lab *lab, const GArray *beats, struct question question);

// Ends the launch, and replays the best run in a fresh one. NULL if the failure does not repeat.
struct trace *lab_conclude(struct lab *lab, GError **error);
