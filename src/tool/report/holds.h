// The locks that are held when a timeline ends.
#pragma once

#include "tool/report/timeline.h"

struct hold {
    uint32_t object;
    const struct act *act; // that took it
};

// Of struct hold, latest first.
GArray *holds_find(const struct timeline *timeline);
