// One search across the ranks of an MPI job.
#pragma once

#include "tool/search/search.h"

// As search_run. On rank 0 the result is that of them all. On any other it is NULL, even after an
// error, which is rank 0's to report.
struct search_result *cluster_search(struct target *target, struct search_request *request,
                                     GError **error);
