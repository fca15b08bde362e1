// The mappings that a run has made, so that they can be undone.
#pragma once

#include "runtime/machine/base.h"

void mappings_add(struct span span, bool writable);

// Forgets whatever the run had mapped within `span`.
void mappings_remove(struct span span);

void mappings_set_writable(struct span span, bool writable);

// Whether the run itself mapped all of `span`.
bool mappings_cover(struct span span);

// Unmaps them all.
void mappings_undo(void);

// A hash of what has been written to them.
uint64_t mappings_hash(void);
