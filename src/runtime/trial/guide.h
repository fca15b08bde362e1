// Guided execution (Xu, Lei and Carver, "Using Delta Debugging to Minimize Stress Tests for
// Concurrent Data Structures", ICST 2017, section V): follows a script that no longer quite fits.
//
// When a worker's step is not the one expected, the guide looks for it among that worker's next few
// beats. If it is there, those before it are skipped; if not, the step is inserted. Where the paper
// gives up on a blocked worker, the guide runs the one that it waits for, or else the next in line.
#pragma once

#include "runtime/engine/engine.h"

void guide_begin_run(uint32_t lookahead);
void guide_add_worker(const struct worker *worker);

// How many of the script's beats are behind.
uint32_t guide_progress(void);

// The seat that the script wants next, or NO_SEAT. `willing` are the enabled ones that need no
// early deadline.
uint32_t guide_pick(const struct seats *enabled, const struct seats *willing);

// To be called for every step. Returns the beat that it matches, or NULL if it is inserted.
const struct beat *guide_take(uint32_t seat);

// A willing worker that keeps this one from its step, or NO_SEAT.
uint32_t guide_find_holder(uint32_t seat, const struct seats *willing);
