#include "runtime/posix/process/exec.h"

#include "runtime/engine/watchdog.h"
#include "runtime/machine/snapshot.h"
#include "runtime/posix/process/child.h"
#include "runtime/posix/process/failure.h"
#include "runtime/posix/signal/signals.h"
#include "runtime/posix/signal/traps.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#define PRELOAD "LD_PRELOAD="
#define BIND_NOW "LD_BIND_NOW=" CHANNEL_BIND_NOW

// libgomp's waiters would otherwise spin, with no call, for milliseconds before they sleep.
#define WAIT_POLICY "OMP_WAIT_POLICY="

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool exec_hide_settings(char **environment) {
    static char passive[] = WAIT_POLICY "passive";
    bool found = false, has_policy = false;
    for (char **entry = environment; *entry; entry++) {
        found |= starts_with(*entry, CHANNEL_VARIABLE "=");
        has_policy |= starts_with(*entry, WAIT_POLICY);
    }
    if (!found)
        return false;
    char **kept = environment;
    for (char **entry = environment; *entry; entry++) {
        char *others = starts_with(*entry, PRELOAD) ? strchr(*entry, ':') : NULL;
        if (others)
            memmove(*entry + strlen(PRELOAD), others + 1, strlen(others));
        else if (starts_with(*entry, PRELOAD) || starts_with(*entry, CHANNEL_VARIABLE "=") ||
                 strcmp(*entry, BIND_NOW) == 0)
            continue;
        *kept++ = *entry;
    }
    if (!has_policy)
        *kept++ = passive;
    *kept = NULL;
    return true;
}

static const char **add_settings(const char *const *environment) {
    size_t count = 0;
    while (environment && environment[count])
        count++;
    const char **result = layout_reserve((count + 3) * sizeof *result), **next = result;
    const char *theirs = "";
    for (size_t i = 0; i < count; i++)
        if (starts_with(environment[i], PRELOAD))
            theirs = environment[i] + strlen(PRELOAD);
        else
            *next++ = environment[i];
    size_t bytes = strlen(theirs) + PAGE_BYTES;
    char *preload = layout_reserve(bytes);
    snprintf(preload, bytes, PRELOAD "/proc/self/fd/%d%s%s", CHANNEL_FD_RUNTIME, *theirs ? ":" : "",
             theirs);
    *next++ = preload;
    *next = CHANNEL_VARIABLE "=1";
    return result;
}

// Returns only if the exec fails.
static long replace_process(struct call *call) {
    watchdog_stop();
    signals_bequeath();
    long result = call_pass(call);
    traps_install();
    traps_rearm();
    return result;
}

static long follow(struct call *call) {
    long *environment = call->number == SYS_execve ? &call->c : &call->d;
    *environment = (long)add_settings((const char *const *)*environment);
    // The new program speaks for itself, unless it is one that the runtime cannot enter.
    struct caveat *caveat = &job->caveats[CAVEAT_EXEC];
    *caveat = (struct caveat){.raised = true};
    link_bequeath(true);
    long result = replace_process(call);
    link_bequeath(false);
    caveat->raised = false;
    return result;
}

// The child reports a failure through a pipe, which a success closes.
static long start_as_child(struct call *call) {
    int ends[2] = {-1, -1};
    long result = KERNEL(pipe2, ends, O_CLOEXEC), child = result < 0 ? result : KERNEL(fork);
    if (child == 0) {
        result = replace_process(call);
        KERNEL(write, ends[1], &result, sizeof result);
        kernel_exit(0);
    }
    KERNEL(close, ends[1]);
    while (child > 0 && KERNEL(read, ends[0], &result, sizeof result) == -EINTR)
        continue;
    KERNEL(close, ends[0]);
    while (result < 0 && child > 0 && KERNEL(wait4, child, NULL, 0) == -EINTR)
        continue;
    return result < 0 ? result : child;
}

long exec_call(struct call *call) {
    snapshot_taint();
    if (run_is_detached())
        return replace_process(call);
    if (engine.solitude)
        return follow(call);
    engine_step(OP_EXIT, 0, call->site);
    long child = start_as_child(call);
    if (child < 0)
        return child;
    run_caveat(CAVEAT_EXEC, "");
    int status = 0;
    while (KERNEL(wait4, child, &status, 0) == -EINTR)
        continue;
    if (WIFSIGNALED(status))
        failure_by_signal(&(siginfo_t){.si_signo = WTERMSIG(status)}, NULL);
    run_exit(WEXITSTATUS(status));
}
