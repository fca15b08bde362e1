// Which heap block or stack frame an address belongs to, so that a report can name it. Only a
// replay calls this: see `struct home`.
#pragma once

#include "runtime/engine/worker.h"

// The running worker has allocated a block.
void homes_add_block(const void *block, size_t bytes);

// A worker's stack has just been unwound to this depth. With 0, its frames are unknown from now on.
void homes_note_frames(const struct worker *worker, uint32_t depth);

// Makes sure that the story has the frame that holds an address, if any does.
void homes_locate(uintptr_t address);

// The block, frame or module's variables that hold an address, or an empty span. Finding a block is
// slow.
struct span homes_find(uintptr_t address);
