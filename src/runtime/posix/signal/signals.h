// Signals. Actions, masks and pending signals are all virtual: a handler runs on a worker between
// its steps. The kernel's own state serves the runtime (see traps.h).
#pragma once

#include "runtime/posix/thread/thread.h"

// sigwait and its kin wait in this object's queue.
#define SIGNALS_OBJECT ((uintptr_t)2)

extern HIDDEN struct signal_state {
    uint32_t pending_count;
    struct kernel_action actions[SIGNAL_LIMIT];
} signal_state;

INLINE bool signals_is_number(long number) {
    return (unsigned)number - 1 < SIGNAL_LIMIT - 1;
}

INLINE bool signals_has_handler(int number) {
    return signal_state.actions[number].handler > (uintptr_t)SIG_IGN;
}

// Takes over the actions and the mask that the program was started with.
void signals_boot(void);

// Gives them back to the kernel, for an exec.
void signals_bequeath(void);

// Makes a signal pending for a thread, or for the process if `target` is 0. Takes no step.
// False if too many are.
bool signals_post(const siginfo_t *info, int32_t target);

// The same for a timer, which has one signal pending at most. Returns that signal's overrun.
int signals_post_expiry(const siginfo_t *info, int32_t target);

// Posts the real signals that have come from outside.
void signals_absorb(int32_t target);

// Those that are pending for the running thread, or for any thread if `worker` is NULL.
signal_set signals_pending(const struct worker *worker);

// Takes the first pending signal in `set` for the running thread. False if there is none.
bool signals_take(signal_set set, siginfo_t *info);

// Drops the pending signals in `set`.
void signals_discard(signal_set set);

// Sets the running thread's mask, and returns the one before. Nothing is delivered yet.
signal_set signals_block_only(signal_set mask);

// Acts on every pending signal that the running thread does not block.
void signals_deliver(void);

// Acts on one signal now. `context` is NULL unless the thread itself faulted.
void signals_act(siginfo_t *info, ucontext_t *context);

// Has some thread attend to each pending signal that one can take.
void signals_route(void);

// The running thread ends, so others must take what it would have.
INLINE void signals_leave_thread(void) {
    if (UNLIKELY(signal_state.pending_count)) {
        thread_self()->mask = ~(signal_set)0;
        signals_route();
    }
}

// Whether a worker waits for one of the signals by which people stop a server.
bool signals_await_shutdown(const struct worker *worker);
