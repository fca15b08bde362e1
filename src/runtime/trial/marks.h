// Where each worker is among its marked operations, which of them are removed, and the values that
// are keyed by that. Only replays and trials keep track.
#pragma once

#include "runtime/engine/engine.h"

INLINE bool marks_are_kept(void) {
    return UNLIKELY(link_follows_trace()) && engine.commenced;
}

void marks_add_worker(const struct worker *worker);

// Whether a new thread is to skip its routine.
bool marks_remove_thread(const struct worker *worker);
bool marks_is_removed(const struct worker *worker);

// See `beat.position`.
uint32_t marks_position(uint32_t seat);

// The running worker's next value from a source: the pinned one, or else `fresh`.
uint64_t marks_value(enum value_source source, uint64_t fresh);
