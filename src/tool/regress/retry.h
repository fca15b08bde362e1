// Saved traces as regression tests.
//
// A trace lends only its schedule, as a guide. The program, its input and the options are today's,
// so whatever the trace holds, every run is one that the search could have made.
#pragma once

#include "tool/search/search.h"

// Retries the target's failures in `folder`. The result has those that came back as suspects, and
// counts a schedule for each trace. It never has an error.
struct search_result *retry_saved(struct target *target, const struct search_request *request,
                                  const char *folder);

// Whether there is no need to search as well.
bool retry_is_final(const struct search_result *retried, const struct search_request *request);

// Moves what a retry saw, and a search did not, into the search's result.
void retry_merge(struct search_result *retried, const struct search_request *request,
                 struct search_result *result);
