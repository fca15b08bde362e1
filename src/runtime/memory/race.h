// What becomes of two accesses that nothing orders.
#pragma once

#include "runtime/memory/access.h"

// The running worker's access races with a mark, at `address`. This ends the run, unless the race
// is suppressed, is allowed, or might be ordered by code that is not instrumented.
void race_judge(const struct memory_access *access, const struct mark *mark, uintptr_t address);

// Ends the run with a race, or with a use after free if either side is a free.
_Noreturn void race_fail(const struct memory_access *access, const struct mark *mark,
                         uintptr_t address);

// Races on these bytes are intended.
void race_excuse(struct span span);
