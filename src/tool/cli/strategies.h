// Strategies as users name them, from channel/strategies.def.
#pragma once

#include "channel/channel.h"
#include "tool/base/error.h"

// Sets the plan's strategy and parameters from "NAME[:KEY=VALUE,...]", or from a combination of
// those with "/" and "+".
bool strategies_parse(const char *text, struct plan *plan, GError **error);

// The names of those that are neither exhaustive nor combinations.
GPtrArray *strategies_list_samplers(void);

void strategies_print_help(void);
