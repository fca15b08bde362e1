// One rank's result, packed for the journey to rank 0.
#pragma once

#include "tool/search/search.h"

GBytes *parcel_pack(const struct search_result *result, const GError *error);

// Whether the rank met a failure, an error or an interrupt that concerns all the others.
bool parcel_ends_search(GBytes *parcel, bool keeps_going);

// Adds it to rank 0's own.
void parcel_merge(GBytes *parcel, int rank, const struct plan *plan, struct search_result *result,
                  GError **error);
