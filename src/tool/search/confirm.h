// Keeps verdicts honest: a failure is blamed on its schedule only if it happens again in a fresh
// process, and if another schedule still passes.
#pragma once

#include "tool/search/search.h"

// Turns the result's suspects into the summary's findings, with traces that are not yet saved, or
// sets the summary's error if the program is not repeatable.
void confirm_failures(struct target *target, const struct search_request *request,
                      const struct search_result *result, struct summary *summary);
