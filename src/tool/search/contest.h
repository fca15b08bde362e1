// Strategies side by side on one program, measured as in the QL paper.
#pragma once

#include "tool/search/search.h"

// How one strategy did.
struct standing {
    const char *name; // as the user gave it

    // Each trial is a search on one job, from nothing, that ends at its first failure.
    uint64_t trials, found;
    uint64_t schedules_to_bug; // summed over the trials that found one
    double seconds_to_bug;
    struct counts total;

    // The survey is one more search, which goes on after failures and counts distinct states.
    struct counts survey;
    uint64_t curve[CURVE_POINTS]; // states after each equal part of the budget; 0 if not reached
};

struct contest {
    struct target *target;
    struct search_request request; // but for the strategy; trial n adds n to the seed
    uint64_t trials;
    struct summary *summary; // gets the first failure, confirmed, and all counts and caveats
    bool interrupted;
};

// Measures the strategy of `contest->request`. False if the contest cannot go on.
bool contest_measure(struct contest *contest, struct standing *standing);

// The most states that the survey saw.
uint64_t standing_states(const struct standing *standing);
