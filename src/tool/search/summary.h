// What a command found out, apart from any way of presenting it.
#pragma once

#include "tool/search/extent.h"
#include "tool/trace/trace.h"

#include <jansson.h>

enum verdict { VERDICT_PASS, VERDICT_FAIL, VERDICT_ERROR }; // also the exit statuses

// `struct tally`, over all jobs.
struct counts {
    uint64_t schedules, failing, cut, abandoned, discarded;
    uint64_t steps, interleaved, forks, workers, digest;
    uint64_t distinct; // schedules; counted only when a search ends
    bool distinct_is_estimate;
    double seconds;
    struct extent extent;
};

void counts_add(struct counts *counts, const struct tally *tally);
void counts_merge(struct counts *counts, const struct counts *more);

// One distinct failure.
struct finding {
    struct trace *trace;
    char *path;          // of the saved trace, or NULL
    GError *unsaved;     // why there is none
    uint64_t all_failed; // how many schedules were tried, if not one passed; otherwise 0
};

// What `minimize` left.
struct minimized {
    bool is_set;
    uint32_t threads, operations;
    uint64_t candidates; // how many smaller tests it tried
};

struct summary {
    GError *error;
    struct counts counts;
    bool is_silent;   // another rank reports the search
    bool is_verified; // of a pass: no schedule fails
    bool has_seed, has_digest;
    uint64_t seed;
    GPtrArray *caveats; // of char *
    GArray *findings;   // of struct finding, in the order found
    struct minimized minimized;
    json_t *standings; // from `compare`, or NULL
};

void summary_init(struct summary *summary);
void summary_clear(struct summary *summary);
enum verdict summary_verdict(const struct summary *summary);
void summary_add_caveat(struct summary *summary, const char *format, ...) G_GNUC_PRINTF(2, 3);
