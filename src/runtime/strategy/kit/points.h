// Random points in a run at which a strategy departs from its rule.
//
// As in Coyote, they fall among the choices that had more than one worker to pick from, over the
// length of earlier runs, so that nobody has to guess one.
#pragma once

#include "runtime/strategy/kit/pick.h"

enum { MAX_POINTS = 1024 };

struct points {
    uint64_t at[MAX_POINTS + 1], *next;
    uint64_t decisions;
    uint64_t *horizon;
};

// `horizon` is the caller's to keep between runs, and starts at 0.
void points_begin_run(struct points *points, uint32_t count, uint64_t *horizon);
void points_end_run(const struct points *points);

// To be called once for each pick: how many points fall on it.
INLINE uint32_t points_pass(struct points *points, const struct seats *enabled) {
    if (seats_count(enabled) == 1)
        return 0;
    uint32_t count = 0;
    for (; *points->next == points->decisions; points->next++)
        count++;
    points->decisions++;
    return count;
}
