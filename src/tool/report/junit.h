// A summary as JUnit XML: see docs/reports.md.
#pragma once

#include "tool/search/summary.h"

// `subject` is the command that was tested, or NULL.
bool junit_report_write(const struct summary *summary, const char *const *subject, const char *path,
                        GError **error);
