// The program's state, as abstractly as the QL paper sees it: a sum of one hash for each worker.
#pragma once

#include "runtime/engine/engine.h"

// The default state takes in each worker's pending step, which is followed from pick to pick.
void state_begin_run(void);

// The state at a choice of the given kind.
uint64_t state_hash(enum abstraction abstraction, enum choice_kind kind);
