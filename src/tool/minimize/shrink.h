// What `heddle test` does with a failure before it reports it.
#pragma once

#include "tool/search/search.h"

// Gives each of the summary's confirmed findings a simpler schedule, if one is found in about a
// second, and puts it in place of the saved trace.
void shrink_findings(struct target *target, const struct plan *plan,
                     const struct search_result *result, struct summary *summary);
