// Timers on the virtual clock: alarm and setitimer, POSIX timers, and timerfd.
#pragma once

#include "runtime/posix/system/call.h"

call_handler timers_interval, timers_create, timers_control;
call_handler timers_create_descriptor, timers_control_descriptor;

// A forked child has none.
void timers_forget(void);
