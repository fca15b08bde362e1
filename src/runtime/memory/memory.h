// The front end for instrumented code, as the rest of the runtime sees it.
#pragma once

#include "runtime/machine/base.h"

// Whether the process has instrumented code. Until it does, nothing here costs anything.
extern HIDDEN bool memory_is_watched;

// NULL if, so far in this process, all code but the C and C++ runtimes was instrumented, no atomic
// was weaker than sequentially consistent, and no race can have been missed. Otherwise a phrase
// that says what is missing.
const char *memory_gap(void);

// From now on memory_gap gives this constant phrase, unless it has another.
void memory_note_gap(const char *phrase);
