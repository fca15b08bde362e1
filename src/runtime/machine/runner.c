#include "runtime/machine/runner.h"

#include "runtime/machine/kernel.h"
#include "runtime/machine/link.h"

#include <sys/prctl.h>
#include <sys/wait.h>

static void kill_group(long runner) {
    KERNEL(kill, -runner, SIGKILL);
}

int runner_run(void (*body)(void)) {
    kernel_mask(~(signal_set)0);
    long parent = KERNEL(getpid), runner = KERNEL(fork);
    if (runner < 0)
        link_break("cannot fork", runner);
    KERNEL(setpgid, runner, 0);
    if (runner == 0) {
        KERNEL(prctl, PR_SET_PDEATHSIG, SIGKILL);
        if (KERNEL(getppid) != parent)
            kernel_exit(0);
        body();
    }
    for (;;) {
        signal_set awaited = signal_bit(SIGCHLD) | signal_bit(SIGTERM);
        long number = KERNEL(rt_sigtimedwait, &awaited, NULL, NULL, sizeof awaited);
        if (number == SIGTERM) {
            kill_group(runner);
            kernel_exit(0);
        }
        // The runner is reaped last, so that its number cannot go to another process meanwhile.
        siginfo_t info = {0};
        KERNEL(waitid, P_PID, runner, &info, WEXITED | WNOHANG | WNOWAIT);
        if (info.si_pid) {
            int status = 0;
            kill_group(runner);
            KERNEL(wait4, runner, &status, 0);
            return status;
        }
    }
}
