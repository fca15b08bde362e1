// How many of a search's schedules differed from each other.
#pragma once

#include "tool/launch/session.h"
#include "tool/search/summary.h"

// `counts->schedules` must be set, and the jobs stopped.
void distinct_count_schedules(const struct session *session, struct counts *counts);
