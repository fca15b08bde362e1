// The tool's end of trials (see channel/trial.h): one launch of the program that stays alive, and
// the simplest failing run that it has made so far.
#pragma once

#include "tool/minimize/schedule.h"
#include "tool/search/replay.h"
#include "tool/search/summary.h"

#define DEFAULT_LOOKAHEAD 5
#define NO_BOUND ((struct cost){UINT64_MAX, UINT64_MAX, UINT64_MAX})

struct lab_settings {
    struct plan plan; // its seed, back end and reset
    uint32_t lookahead;
    bool pins_rand;
    bool has_effects; // if that is known before the first run shows it
    bool reads_input; // the target's spool is not complete, so runs read on in standard input
    void (*progress)(const struct counts *counts); // if set, is called several times a second
};

struct lab {
    struct lab_settings settings;
    struct target *target;
    const struct trace *original;
    struct replay *replay;
    double opened, deadline, shown;
    uint64_t effort, runs, questions; // so far: see `answer.effort`
    uint64_t most_effort, max_steps;
    bool is_over;     // the budget is spent, or there is trouble
    GError *trouble;  // why a question got no answer
    bool interrupted; // by the user
    struct schedule *best;
    GArray *removals; // of struct removal: what the next run will lack
    GArray *pins;     // of struct pin, sorted
};

// Starts the program on the trace's test, with no limit.
struct lab *lab_open(struct target *target, const struct trace *trace,
                     const struct lab_settings *settings, GError **error);
void lab_close(struct lab *lab);
DEFINE_SCOPED(lab, lab_close)

// Whether the program has been seen to write files or start processes.
bool lab_has_effects(const struct lab *lab);

// Allows no more than this much from now on.
void lab_limit(struct lab *lab, uint64_t effort, double seconds);

// Lets runs be about as long as this one, if they may not be already.
void lab_allow_like(struct lab *lab, const struct schedule *schedule);

// Repeats the trace's failure, which is the one to keep from then on, as the first best run.
bool lab_repeat(struct lab *lab, GError **error);

// Change the test for the runs to come.
void lab_remove(struct lab *lab, GArray *removals);
void lab_pin(struct lab *lab, const struct pin *pins, guint count);

// Asks a question about `beats`, which have the roles of `basis`, and returns the run that is found
// or NULL. The lab fills in the seed and the limits that are left 0. A failure's values stay
// pinned.
struct schedule *lab_try(struct lab *lab, const struct schedule *basis, const GArray *beats,
                         struct question question);

// Makes a run the best one, and its test that of the runs to come.
void lab_adopt(struct lab *lab, struct schedule *schedule);

// Ends the launch, and replays the best run in a fresh one. NULL if the failure does not repeat.
struct trace *lab_conclude(struct lab *lab, GError **error);
