// The names of what the runtime reports by number. Any number is accepted.
#pragma once

#include "channel/channel.h"

const char *names_failure(enum failure_kind kind);
enum failure_kind names_find_failure(const char *name); // FAILURE_KIND_COUNT if there is none
const char *names_strategy(enum strategy_id strategy);
const char *names_caveat(enum caveat_kind kind);

// OPERATION_COUNT if none has the name.
enum operation names_find_operation(const char *name);
