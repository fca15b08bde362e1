// What a step wrote, in a program whose stores Heddle cannot see. A replay keeps a copy of the
// memory that is most likely shared, and adds an aside for each word that differs after a step.
//
// That memory is the executable's variables, and the blocks, frames and libraries' variables that
// hold steps' objects: a lock usually lies beside what it protects.
#pragma once

#include "runtime/machine/base.h"

// A step on this object is about to be taken.
void changes_watch(uintptr_t object);

// This memory is no longer what it was.
void changes_forget(struct span span);

// The running worker's step is over.
void changes_review(void);
