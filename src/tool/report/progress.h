// How a search is going, on standard error: a live line on a terminal, and a plain one now and
// then elsewhere.
#pragma once

#include "tool/search/summary.h"

void progress_update(const struct counts *counts);
void progress_end(void);

// "1,200 schedules in 0.52 s (2,308/s)".
char *progress_describe(const struct counts *counts);
