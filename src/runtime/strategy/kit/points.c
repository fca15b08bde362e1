#include "runtime/strategy/kit/points.h"

// The horizon is the longest run, but fades, so that one run spent spinning does not thin the
// points of all that follow.
enum { FADING = 64 };

void points_begin_run(struct points *points, uint32_t count, uint64_t *horizon) {
    for (uint32_t drawn = 0; drawn < count; drawn++) {
        uint64_t point = strategy_draw_below(*horizon + 1);
        uint32_t i = drawn;
        for (; i > 0 && points->at[i - 1] > point; i--)
            points->at[i] = points->at[i - 1];
        points->at[i] = point;
    }
    points->at[count] = NEVER;
    points->next = points->at;
    points->decisions = 0;
    points->horizon = horizon;
}

void points_end_run(const struct points *points) {
    *points->horizon = greater(*points->horizon - *points->horizon / FADING, points->decisions);
}
