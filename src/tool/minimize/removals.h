// Sets of removed threads and operations: GArrays of struct removal, sorted, with no two that
// touch.
#pragma once

#include "channel/trial.h"

#include <glib.h>

GArray *removals_new(void);

// A new set, of all that is in `removals` and in the `count` ranges at `more`.
GArray *removals_with(const GArray *removals, const struct removal *more, guint count);

bool removals_have(const GArray *removals, uint64_t worker, uint32_t operation);
