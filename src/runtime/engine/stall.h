// The search for workers that only spin.
//
// Now and then the engine *probes*: it stops the clock, and watches whether each worker's registers
// and stack, and the program's memory, come back to states already seen. If every runnable worker
// goes round such a cycle, time may move on. If nothing is left to wait for, that is a livelock.
// Conclusions are logged as choices, so a replay need not see the same bytes to reach them.
#pragma once

#include "runtime/engine/engine.h"

struct stall_search {
    uint64_t next_probe;
    uint64_t rest_until; // no suspicion brings it before this
    uint64_t leap;       // how far the clock moves at the next STALL_WAITING
    uint32_t misses;     // calls that failed while another worker could have run
    bool is_probing;
    bool saw_cycle;    // in this probe
    bool stays_fair;   // a worker may be waiting in a loop that no probe can see
    bool saw_progress; // since the last review
};

extern HIDDEN struct stall_search stall_state;

// The running worker is about to take a step that spinners typically take.
void stall_suspect(enum operation operation);

// The running worker changed something that a probe cannot see, such as a file's offset.
INLINE void stall_note_progress(void) {
    stall_state.saw_progress = true;
}

// An unfair strategy is set aside for the rest of the run.
INLINE void stall_stay_fair(void) {
    stall_state.stays_fair = true;
    engine_attend_soon();
}

// The running worker's call failed. It may be polling for something that a probe cannot see.
void stall_note_miss(void);

// The number of choices at which stall_review must next be called.
INLINE uint64_t stall_next_review(void) {
    return stall_state.is_probing ? 0 : stall_state.next_probe;
}

// Whether an unfair strategy must give way, since it may be starving the worker that others await.
INLINE bool stall_wants_fairness(void) {
    return stall_state.saw_cycle || stall_state.stays_fair;
}

// Called between steps, with the last worker's registers on its stack.
void stall_review(void);
