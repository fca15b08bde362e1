// The image from which every run starts, and the way back to it.
//
// The snapshot is taken in one process, and runs happen in a fork of it, where the kernel shows
// which pages have been written since. Only those are restored. Asking the kernel costs as much as
// a short run, so once runs stop dirtying new pages all memory is *sealed*, read-only, and
// each page is opened and listed when it first faults.
#pragma once

#include "runtime/machine/base.h"

// Adds memory of the runtime's own that the program uses. Only `*used` bytes of it matter.
void snapshot_track(struct span span, const size_t *used);

// Adds a few bytes that every run writes.
void snapshot_keep(void *address, size_t bytes);

// Records the above, RUN_STATE, and all the program's private writable memory.
void snapshot_take(void);

// Says that the run did something that cannot be undone, so the next needs a new fork.
void snapshot_taint(void);

// Puts memory back. False, with nothing restored, if a new fork is needed or would be faster.
bool snapshot_restore(void);

// Must precede anything that has the kernel write to the program's memory. True if it was sealed.
bool snapshot_unseal(void);

// To be called first for a segmentation fault. True if a seal may have caused it, and is now gone.
bool snapshot_admit(uintptr_t address);

// Some tracked memory can no longer be read, so from now on no two hashes are the same.
void snapshot_obscure(void);

// A hash of all tracked memory that runs have written.
uint64_t snapshot_hash(void);
