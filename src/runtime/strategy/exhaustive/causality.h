// Happens-before among the steps of the history: the order of each worker's own steps, of a
// creation or a send before what it enables, and of every two steps that conflict.
#pragma once

#include "runtime/strategy/exhaustive/history.h"

#include <emmintrin.h>

// A vector clock has, for each worker, one more than the position of its last step that is
// included.
typedef int16_t lanes __attribute__((vector_size(16)));

enum { LANES = sizeof(lanes) / sizeof(int16_t), CLOCK_VECTORS = MAX_RECORDED / LANES };

// Some of the history: the steps before `limit`, and the later ones that `rest` includes.
struct view {
    uint32_t limit;
    const lanes *rest; // may be NULL
};

extern HIDDEN uint32_t clock_width; // in vectors, for this run
extern HIDDEN lanes *deed_clocks;

INLINE lanes *clock_of(uint32_t position) {
    return deed_clocks + (size_t)position * clock_width;
}

INLINE bool clock_includes(const lanes *clock, uint32_t position) {
    return ((const int16_t *)clock)[history.deeds[position].worker] > (int32_t)position;
}

INLINE void clock_copy(lanes *clock, const lanes *original) {
    for (uint32_t i = 0; i < clock_width; i++)
        clock[i] = original[i];
}

INLINE lanes lanes_join(lanes a, lanes b) {
    return (lanes)_mm_max_epi16((__m128i)a, (__m128i)b);
}

INLINE void clock_join(lanes *clock, const lanes *other) {
    for (uint32_t i = 0; i < clock_width; i++)
        clock[i] = lanes_join(clock[i], other[i]);
}

// Gives every step that was taken its clock and its `is_inevitable`.
void causality_analyse(void);

// Sets `clock` to what must come before a step whatever the schedule.
void causality_prerequisites(const struct deed *deed, lanes *clock);

// The steps in a view that conflict with `deed`, latest first, leaving out only some that come
// before others in the list. It lasts until the next call.
uint32_t causality_conflicts(const struct deed *deed, struct view view, const uint16_t **positions);
