// Keeps spin loops from making a search endless.
//
// If a worker takes steps with nobody in between, and the whole program is then in a state in which
// it was before, those steps might as well not have been taken. So the worker need not be picked
// again: the runs in which it goes on are found from the runs in which it got there later.
//
// Hashing the state is slow, so it is done only at sites that a long streak has shown to repeat.
#pragma once

#include "runtime/engine/engine.h"
#include "runtime/strategy/exhaustive/lessons.h"

enum { SUSPICIOUS_STREAK = 12 };

extern HIDDEN uint32_t cycles_streak; // steps that the running worker has taken in a row

void cycles_begin_run(void);
bool cycles_examine(void);
void cycles_begin_streak(const struct worker *worker);

// To be called before each pick. Whether the worker that has just stepped should not step again.
INLINE bool cycles_is_spinning(void) {
    return UNLIKELY(++cycles_streak >= SUSPICIOUS_STREAK || engine.wants_care) && cycles_examine();
}

// And after it.
INLINE void cycles_note_pick(const struct worker *worker) {
    if (worker == engine.current)
        return;
    cycles_streak = 0;
    if (UNLIKELY(engine.wants_care))
        cycles_begin_streak(worker);
}
