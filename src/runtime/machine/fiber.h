// Fibers: a stack and thread-local storage in a numbered seat, of which one runs at a time.
//
// On the thread back end a real thread carries each fiber, at the same addresses.
#pragma once

#include "runtime/machine/context.h"

struct fiber {
    uintptr_t context; // while it is not running
    uintptr_t thread_pointer;
    struct span stack;
    uint32_t seat;
};

// What a new fiber needs. Zeroed fields take defaults.
struct fiber_request {
    size_t stack_bytes;
    struct span stack;        // the program's own stack
    uintptr_t thread_pointer; // a control block that glibc has built
};

extern HIDDEN bool fibers_on_threads;

// Maps a seat's stack, with a guard below it, for a fiber with no control block there.
struct span fiber_place_stack(uint32_t seat, size_t bytes);

// Prepares a fiber to call `entry`. The first switch to it starts it. False if resources ran out.
bool fiber_create(struct fiber *fiber, const struct fiber_request *request, int32_t thread_id,
                  void (*entry)(void));

// Leaves the running fiber for good.
_Noreturn void fiber_exit(struct fiber *from, struct fiber *to);

// Gives the calling thread a stack on which to handle the overflow of another.
void fiber_set_signal_stack(uint32_t seat);

// The top of a stack on which the fiber can go on when its own has run out.
uintptr_t fiber_spare_stack(const struct fiber *fiber);

// Whether a fault at `address` means that the fiber ran out of stack.
bool fiber_overflowed(const struct fiber *fiber, uintptr_t address);

// A hash of its thread-local storage, unless that is ordinary memory, as main's is.
uint64_t fiber_hash_storage(const struct fiber *fiber, uint64_t seed);

// The same, and of its stack from `top` up.
uint64_t fiber_hash(const struct fiber *fiber, uintptr_t top, uint64_t seed);

// After a fork, the calling thread is the only one.
void fiber_forget_carriers(void);

void fiber_hand_over(struct fiber *from, struct fiber *to);

INLINE void fiber_set_thread_pointer(uintptr_t thread_pointer) {
    __asm__ volatile("wrfsbase %0" : : "r"(thread_pointer) : "memory");
}

INLINE void fiber_switch(struct fiber *from, struct fiber *to) {
    if (UNLIKELY(fibers_on_threads)) {
        fiber_hand_over(from, to);
        return;
    }
    fiber_set_thread_pointer(to->thread_pointer);
    context_switch(&from->context, to->context);
}
