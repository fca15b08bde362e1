// The share of its steps that `auto` stakes on a proof.
#pragma once

#include <stdbool.h>

// Whether the next run should be dpor's. If so, there is a task for it.
bool wager_wants_run(void);
