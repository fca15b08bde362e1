// Virtual time, in nanoseconds from the start of the run.
//
// It creeps forward with every step and every reading, and jumps when no worker has anything better
// to do. A deadline may also come early, while others could still run, within the model's
// allowance.
#pragma once

#include "runtime/engine/engine.h"

// What steps on the clock have as their object.
#define CLOCK_OBJECT ((uintptr_t)0)

// Something that happens at a set time. It comes early only for a worker that waits until then.
struct alarm {
    uint64_t deadline;
    void (*ring)(struct alarm *); // runs between steps, and must not take one
    struct alarm *next;
};

struct clock {
    uint64_t now;
    uint64_t counted;   // the choices that `now` accounts for
    uint64_t allowance; // what is left of it
    struct alarm *alarms;
    uint64_t passes;
    uint64_t idle;     // the part of `now` in which no worker ran
    uint32_t readings; // by the program, since the stall search last looked
    bool stopped;      // by the stall search
    bool held_back;    // a deadline could not come early, for want of allowance
};

extern HIDDEN struct clock clock_state;

void clock_boot(void);
uint64_t clock_now(void);

// The program looks at the clock, which is a step.
uint64_t clock_read(uintptr_t site);

// Accounts for work that takes much longer than a step.
INLINE void clock_spend(uint64_t nanoseconds) {
    clock_state.now += nanoseconds;
    engine_attend_soon();
}

// The processor time that the program has used.
INLINE uint64_t clock_busy(void) {
    return clock_now() - clock_state.idle;
}

// `nanoseconds` from now, short of NEVER.
uint64_t clock_after(uint64_t nanoseconds);

// The alarm must be RUN_STATE. A deadline of NEVER cancels it.
void clock_set_alarm(struct alarm *alarm, uint64_t deadline);

// When the next alarm rings, or NEVER.
INLINE uint64_t clock_next_alarm(void) {
    return clock_state.alarms ? clock_state.alarms->deadline : NEVER;
}

// The real nanoseconds for which something outside is awaited.
uint64_t clock_patience(enum outside outside);

// The rest is for the engine.

bool clock_has_deadlines(void);

// The number of choices before which no deadline can come, even early.
uint64_t clock_quiet_until(void);

void clock_stop(bool stopped);
void clock_ring_alarms(void);

// Add the waiting workers whose deadline has come, and those whose deadline may come early.
void clock_add_due(struct seats *enabled);
void clock_add_early(struct seats *enabled);

// Moves on to the deadline of a worker that was picked.
void clock_reach(uint64_t deadline);

// No worker can do anything useful: lets up to `nanoseconds` pass, as far as the next deadline, in
// step with whatever is outside the process. False if neither can ever change anything.
bool clock_pass(uint64_t nanoseconds);
