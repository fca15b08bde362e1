// Resource limits. Those that would starve the runtime as well are kept from the kernel.
#pragma once

#include "runtime/posix/system/call.h"

// getrlimit, setrlimit and prlimit.
call_handler limits_call;
