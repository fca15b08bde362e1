// The front end for instrumented code, as the rest of the runtime sees it.
#pragma once

#include "runtime/machine/base.h"

// NULL if, so far in this process, all code but the C and C++ runtimes was instrumented and no
// atomic was weaker than sequentially consistent. Otherwise a phrase that says what is missing.
const char *memory_gap(void);
