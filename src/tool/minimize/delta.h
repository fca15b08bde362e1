// Delta debugging (Zeller and Hildebrandt, "Simplifying and Isolating Failure-Inducing Input", TSE
// 2002), over any list whose elements one would like to be rid of.
#pragma once

#include "tool/minimize/lab.h"

struct delta {
    // Lists the elements anew, and returns how many there are.
    guint (*list)(void *context);
    // Tries the failure without those from `first` up to `end`, and says whether it survived.
    bool (*try_without)(void *context, guint first, guint end);
};

// Tries all elements together, then halves, and so on down to single ones, for as long as the lab
// lasts. Returns whether any try succeeded.
bool delta_reduce(const struct lab *lab, const struct delta *delta, void *context);
