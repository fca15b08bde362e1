// Hands a launch to gdb.
#pragma once

#include "tool/launch/session.h"

// Replaces this process with gdb, which runs the launch after obeying `arguments`, unless they
// start it themselves. Returns only on error.
void debugger_exec(const struct launch *launch, const GPtrArray *arguments, GError **error);
