// Child processes. They are outside Heddle's control, and are killed when their run ends.
#pragma once

#include "runtime/posix/system/call.h"

call_handler child_set_robust_list, child_clone, child_wait;

bool child_was_started(void);
bool child_is_running(void);
