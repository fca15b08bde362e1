// Happens-before, as vector clocks.
//
// An *epoch* is a stretch of one worker's accesses with no release in it. All workers draw their
// epochs from one counter, which goes on from run to run. Whatever earlier runs left in a clock is
// therefore older than every access of this run, and orders none, so nothing is ever cleared.
#pragma once

#include "runtime/engine/engine.h"

// What the detector keeps for each seat.
struct lane {
    uint32_t *clock;    // by seat: the latest epoch that happens before what this worker does next
    uint32_t epoch;     // 0 until its first access after a release
    uint32_t parked_at; // the latest epoch when it last announced an access as a step
    uint32_t ignoring;  // see access_ignore
};

extern HIDDEN struct lane lanes[MAX_SEATS];
extern HIDDEN uint32_t clocks_latest_epoch;

INLINE struct lane *lane_self(void) {
    return &lanes[worker_seat(engine.current)];
}

// The running worker's next access starts a new epoch.
INLINE void clocks_end_epoch(void) {
    lane_self()->epoch = 0;
    engine.current->stamp = 0;
}

void clocks_boot(void);
void clocks_begin_run(void);
void clocks_begin_epoch(void);

// The running worker is new, and comes after all that was released to `object`. False if it also
// seems to come after the last worker in its seat, although it does not.
bool clocks_begin_worker(uintptr_t object);

// See order.h.
void clocks_acquire(uintptr_t object);
void clocks_release(uintptr_t object);

// The two halves of atomic operations, and fences. What does not itself acquire or release may do
// so through a fence. An update continues the object's release sequence, and a store starts one.
void clocks_load(uintptr_t address, size_t size, bool acquires);
void clocks_store(uintptr_t address, size_t size, bool releases, bool is_update);
void clocks_fence(bool acquires, bool releases);
