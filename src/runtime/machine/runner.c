#include "runtime/machine/runner.h"

#include "runtime/machine/kernel.h"
#include "runtime/machine/link.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static bool has_children(void) {
    return KERNEL(waitid, P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

// 0 if there is none, or the kernel does not say.
static long first_child(void) {
    char list[16] = "";
    long descriptor = KERNEL(open, "/proc/thread-self/children", O_RDONLY);
    KERNEL(read, descriptor, list, sizeof list - 1);
    KERNEL(close, descriptor);
    return strtol(list, NULL, 10);
}

// Ends the runner's group and, if they are all `ours`, the daemons that left it and came here.
static int end_all(long runner, bool ours) {
    int status = 0;
    KERNEL(kill, -runner, SIGKILL);
    KERNEL(kill, runner, SIGKILL);
    KERNEL(wait4, runner, &status, 0);
    for (long orphan; ours && has_children() && (orphan = first_child()) > 0 &&
                      KERNEL(kill, orphan, SIGKILL) == 0;)
        KERNEL(wait4, orphan, NULL, __WALL);
    return status;
}

int runner_run(void (*body)(void)) {
    // A script that became the program may have started a server for it, which must stay.
    bool adopts = !has_children();
    KERNEL(prctl, PR_SET_CHILD_SUBREAPER, adopts);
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
        signal_set awaited = signal_bit(SIGCHLD);
        KERNEL(rt_sigtimedwait, &awaited, NULL, NULL, sizeof awaited);
        // The runner is reaped last, so that its number cannot go to another process meanwhile.
        siginfo_t info = {0};
        KERNEL(waitid, P_PID, runner, &info, WEXITED | WNOHANG | WNOWAIT);
        if (info.si_pid)
            return end_all(runner, adopts);
        // Orphans that end meanwhile must not linger, since the program may wait for them to go.
        while (adopts && KERNEL(waitid, P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
               info.si_pid && info.si_pid != runner)
            KERNEL(wait4, info.si_pid, NULL, 0);
    }
}
