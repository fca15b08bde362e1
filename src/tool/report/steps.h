#pragma once

#include "tool/report/sheet.h"
#include "tool/report/timeline.h"

// Adds a table of a run in at most `height` lines: a column for each worker, or a list if those
// would not fit the sheet.
void steps_add(struct sheet *sheet, const struct timeline *timeline, size_t height);
