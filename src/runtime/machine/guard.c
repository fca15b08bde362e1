#include "runtime/machine/guard.h"

#include "runtime/machine/kernel.h"

#include <sys/prctl.h>

static volatile char selector = SYSCALL_DISPATCH_FILTER_BLOCK;

bool guard_arm(void) {
    return KERNEL(prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, kernel_gate_begin,
                  kernel_gate_end - kernel_gate_begin, &selector) == 0;
}

void guard_suspend(bool suspended) {
    selector = suspended ? SYSCALL_DISPATCH_FILTER_ALLOW : SYSCALL_DISPATCH_FILTER_BLOCK;
}
