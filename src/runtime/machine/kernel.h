// The runtime's own way into the kernel, which the system-call guard lets through.
#pragma once

#include "runtime/machine/base.h"

#include <signal.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <sys/ucontext.h>

// Returns the kernel's result, so an error is a negative error number. errno is untouched.
HIDDEN long kernel_call(long number, long a, long b, long c, long d, long e, long f);

// KERNEL(read, descriptor, buffer, size)
#define KERNEL(...) KERNEL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define KERNEL_PADDED(name, a, b, c, d, e, f, ...)                                                 \
    kernel_call(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

INLINE bool kernel_failed(long result) {
    return (unsigned long)result > -4096UL;
}

// clone(2). The child calls `entry(argument)` on `stack`, and must not return from it.
HIDDEN long kernel_clone(long flags, uintptr_t stack, int *child_id, uintptr_t thread_pointer,
                         void (*entry)(void *), void *argument);

_Noreturn void kernel_exit(int status);

// Any real clock, and the monotonic one, in nanoseconds.
uint64_t kernel_read_clock(clockid_t clock);
uint64_t kernel_now(void);

// A set of signals as the kernel has it.
typedef uint64_t signal_set;

enum { SIGNAL_LIMIT = 65 };

INLINE signal_set signal_bit(int number) {
    return (signal_set)1 << (number - 1);
}

typedef void signal_handler(int number, siginfo_t *info, void *context);

struct kernel_action {
    uintptr_t handler; // a signal_handler, SIG_DFL or SIG_IGN
    unsigned long flags;
    void (*restorer)(void);
    signal_set mask;
};

// Sets a real disposition. Nothing but `mask` is blocked while a handler runs, so a handler may
// switch to another fiber, or never return.
void kernel_handle(int number, uintptr_t handler, int flags, signal_set mask);

// The real signals that stay blocked while the program runs.
extern HIDDEN signal_set kernel_deferred;

// Sets the calling thread's real signal mask, and returns the one before.
signal_set kernel_mask(signal_set mask);

// Sends a real signal to the calling thread.
void kernel_raise(int number);

// Dies of a signal, as if it had no handler.
_Noreturn void kernel_die(int number);

// The only instructions from which a system call is not trapped.
extern HIDDEN const char kernel_gate_begin[], kernel_gate_end[];
