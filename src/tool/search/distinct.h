// How many of a search's schedules differed from each other.
#pragma once

#include "tool/search/summary.h"

// `counts->schedules` must be set.
void distinct_count_schedules(const struct census *all, struct counts *counts);
