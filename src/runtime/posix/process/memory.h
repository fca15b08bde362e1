// The calls that map memory. What a run maps is unmapped after it. Any other change to the address
// space sends the next run to a new fork.
#pragma once

#include "runtime/posix/system/call.h"

call_handler memory_map, memory_change, memory_break;
