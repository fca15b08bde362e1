// A summary as JSON: see docs/usage.md.
#pragma once

#include "tool/search/summary.h"

bool json_report_write(const struct summary *summary, const char *path, GError **error);
