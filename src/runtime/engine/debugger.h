// What a replay does for the person who watches it in a debugger.
#pragma once

#include "channel/channel.h"

// Gives the running worker's thread the name that reports use, such as 1.2.
void debugger_name_thread(void);

// Unless the run passed, says how it ended and stops there.
void debugger_stop(enum ending ending);
