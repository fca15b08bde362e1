#include "runtime/machine/kernel.h"

#include <time.h>

enum { HAS_RESTORER = 0x04000000 };

HIDDEN void __restore_rt(void);

signal_set kernel_deferred;

void kernel_exit(int status) {
    KERNEL(exit_group, status);
    __builtin_unreachable();
}

uint64_t kernel_read_clock(clockid_t clock) {
    struct timespec now = {0};
    KERNEL(clock_gettime, clock, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

uint64_t kernel_now(void) {
    return kernel_read_clock(CLOCK_MONOTONIC);
}

void kernel_handle(int number, uintptr_t handler, int flags, signal_set mask) {
    struct kernel_action action = {handler, flags | SA_SIGINFO | SA_NODEFER | HAS_RESTORER,
                                   __restore_rt, mask};
    KERNEL(rt_sigaction, number, &action, NULL, sizeof mask);
}

signal_set kernel_mask(signal_set mask) {
    signal_set before = 0;
    KERNEL(rt_sigprocmask, SIG_SETMASK, &mask, &before, sizeof mask);
    return before;
}

void kernel_raise(int number) {
    KERNEL(tgkill, KERNEL(getpid), KERNEL(gettid), number);
}

void kernel_die(int number) {
    kernel_handle(number, (uintptr_t)SIG_DFL, 0, 0);
    kernel_mask(0);
    kernel_raise(number);
    kernel_exit(128 + number);
}
