// How much of a program's schedules an exhaustive search has covered, and whether that is a proof.
#pragma once

#include "tool/launch/session.h"

struct extent {
    bool is_exhausted, is_unordered;
    uint32_t gaps;  // a bit for each `enum gap`
    uint32_t level; // of dfs
    uint64_t runs;
    double share; // an estimate of the part of the whole that those runs are
    char gap_detail[sizeof((struct expedition *)NULL)->gap_detail];
};

void extent_measure(const struct session *session, struct extent *extent);
void extent_merge(struct extent *extent, const struct extent *more);

// For a search that found no failure.
bool extent_is_proof(const struct extent *extent, const struct plan *plan);

// Appends to `caveats` what keeps it from being one, if the user asked for an exhaustive search.
void extent_explain(const struct extent *extent, const struct plan *plan, GPtrArray *caveats);
