// Threads that start with a bare clone: glibc's own, for SIGEV_THREAD timers and asynchronous I/O,
// and those of runtimes that bypass libc. Each becomes a worker like any other.
#pragma once

#include "runtime/posix/system/call.h"

// A trapped clone with CLONE_THREAD, and the exit of a single thread.
call_handler adopted_start, adopted_exit;
