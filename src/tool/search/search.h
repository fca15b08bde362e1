// Runs a program's schedules on parallel jobs until a budget is spent or one fails.
#pragma once

#include "tool/base/scoped.h"
#include "tool/launch/run.h"
#include "tool/launch/target.h"
#include "tool/search/coverage.h"
#include "tool/search/summary.h"

enum { PROCESS_IDS = 1 << 22 }; // Linux gives out none this high, and a model takes one above

struct search_request {
    struct plan plan;
    double seconds;
    bool insists_on_jobs; // run `plan.jobs` jobs even if the program writes files
    bool keep_digest;
    bool until_pass;                               // stop as soon as a schedule has passed
    bool input_ended;                              // the target's spool is already complete
    void (*progress)(const struct counts *counts); // if set, is called several times a second

    // For a search that is part of a larger one. If set, it is called before the first job starts
    // and then every millisecond. It may add to the counts, and returns whether to go on.
    bool (*confer)(void *conference, struct session *session, struct counts *counts);
    void *conference;
};

// A failure that has not been confirmed yet.
struct suspect {
    struct run *run;
    uint64_t schedule; // how many had run, this one included
};

struct search_result {
    struct counts counts;
    struct census *census; // of the schedules
    GArray *suspects;      // of struct suspect, each with a different signature
    GPtrArray *caveats;    // of char *
    GArray *passing;       // the choices of a schedule that passed, or NULL
    struct model passing_model;
    uint64_t curve[CURVE_POINTS];   // the first job's
    struct coverage_node *coverage; // empty unless the plan asks for it
    uint32_t jobs;
    bool interrupted, awaiting_input, input_ended, has_effects;
};

// There is a result even after an error, with what had been counted by then.
struct search_result *search_run(struct target *target, const struct search_request *request,
                                 GError **error);

struct search_result *search_result_new(void);

// Takes the run over, and keeps it unless its failure is known or there are enough.
void search_result_add_suspect(struct search_result *result, const struct plan *plan,
                               struct run *run, uint64_t schedule);
void search_result_free(struct search_result *result);
DEFINE_SCOPED(search_result, search_result_free)
