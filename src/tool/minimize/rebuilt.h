// Looks for a trace's failure in a program that has changed since.
#pragma once

#include "tool/minimize/lab.h"

enum fit {
    FIT_EXACT,  // the program still follows the trace step by step
    FIT_GUIDED, // it follows as closely as it can
    FIT_NEARBY, // that run did not fail, but one near it did
};

struct rebuilt {
    enum fit fit;
    GArray *choices; // of the run to show
    uint64_t nearby_runs;
};

bool rebuilt_search(struct target *target, const struct trace *trace,
                    const struct lab_settings *settings, struct rebuilt *found, GError **error);

// Whether two traces fail alike, though lines may have moved.
bool rebuilt_fails_alike(const struct trace *before, const struct trace *after);

// Whether they have no function in common but main, and so are not of one program at all.
bool rebuilt_is_unrelated(const struct trace *before, const struct trace *after);
