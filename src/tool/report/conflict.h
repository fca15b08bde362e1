// The part of a report that shows both sides of a race or a use after free.
#pragma once

#include "tool/report/sheet.h"
#include "tool/report/timeline.h"

// Adds nothing for a failure of another kind.
void conflict_add(struct sheet *sheet, const struct timeline *timeline);
