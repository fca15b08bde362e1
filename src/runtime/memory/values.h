// The values that steps on memory read and write: for the story, and to notice spinning.
#pragma once

#include "runtime/engine/engine.h"

void values_begin_worker(void);

// The running worker's step has left `value` in its object.
void values_note_known(uint64_t value);

// It has taken the step for an access that the program itself is about to make.
void values_note(enum operation operation, uintptr_t address, size_t size);

// A replay shows a plain access or a free that is no step as an aside.
void values_show_plain(enum operation operation, uintptr_t address, size_t size, uintptr_t site);
