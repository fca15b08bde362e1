// Counts the distinct states that a job's runs reach, whatever the strategy.
#pragma once

#include "runtime/strategy/strategy.h"

// Returns a strategy that makes the same choices as the one given, which has begun its run.
const struct strategy *survey_begin_run(const struct strategy *strategy);
