// Small numbers for workers that, unlike seats, do not depend on the order of creation.
#pragma once

#include "runtime/engine/worker.h"

enum { ROSTER_SIZE = 1 << 12 };

// Zeroed at first, and kept between runs.
struct roster {
    uint32_t count;
    struct {
        uint64_t name;
        uint32_t number; // plus one
    } slots[2 * ROSTER_SIZE];
};

// Below ROSTER_SIZE. Once all are given out, further workers share them.
uint32_t roster_number(struct roster *roster, const struct worker *worker);
