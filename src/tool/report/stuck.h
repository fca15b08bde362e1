// Where the workers of a deadlock or livelock stand, and what they hold.
#pragma once

#include "tool/report/sheet.h"
#include "tool/report/timeline.h"

bool stuck_applies(const struct trace *trace);
void stuck_add(struct sheet *sheet, const struct timeline *timeline);
