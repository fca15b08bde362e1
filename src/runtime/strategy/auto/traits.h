// Watches a run for the traits that the archive keeps.
#pragma once

#include "runtime/strategy/auto/archive.h"

void traits_begin_run(void);

// Notes what the latest step did, and then the one that `picked` will take, unless that is NULL.
void traits_watch(struct archive *archive, const struct worker *picked);
