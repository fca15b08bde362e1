// Chooses what of a timeline fits on a screen.
#pragma once

#include "tool/report/timeline.h"

// One line: an act, a run of like acts, or a gap.
struct row {
    const struct act *first, *last; // NULL for a gap
    uint32_t count;                 // of the numbered acts that it stands for
    bool repeats;                   // all that it stands for has happened before
};

// At most `height` rows. It keeps the end of the run, the preemptions, and what touches the objects
// that the failure is about, each with the acts around it.
GArray *fold_timeline(const struct timeline *timeline, size_t height);
