// A summary on the terminal.
#pragma once

#include "tool/search/summary.h"

void verdict_print_caveats(const struct summary *summary);

// The findings of a search, or what it covered if it has none.
void verdict_print_search(const struct summary *summary);
