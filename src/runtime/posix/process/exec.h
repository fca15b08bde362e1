// exec, and the environment that brings the runtime into a program.
#pragma once

#include "runtime/posix/system/call.h"

// Removes the runtime's settings from the environment, in place. False if they were not there.
bool exec_hide_settings(char **environment);

// Before any thread or choice, as in a script that starts the program, the search moves to the new
// program. Later, the new program runs as a child, and its end is the run's.
call_handler exec_call;
