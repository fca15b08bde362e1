#include "runtime/posix/process/child.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/stall.h"
#include "runtime/machine/pages.h"
#include "runtime/machine/snapshot.h"
#include "runtime/machine/tls.h"
#include "runtime/posix/process/identity.h"
#include "runtime/posix/signal/signals.h"
#include "runtime/posix/signal/traps.h"
#include "runtime/posix/system/timers.h"
#include "runtime/posix/thread/adopted.h"
#include "runtime/posix/thread/wait.h"

#include <sched.h>
#include <sys/wait.h>

enum { MAX_CHILDREN = 4096, START_NANOSECONDS = 1000000 };

// A run that starts a child is the last in its process, so none of this is ever reset.
static bool was_started;
static pid_t running[MAX_CHILDREN];
static size_t running_count;

bool child_was_started(void) {
    return was_started;
}

// Whether waitid with these arguments would return at once.
static bool has_news(long type, long id, long options) {
    siginfo_t info = {0};
    return KERNEL(waitid, type, id, &info, options | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

bool child_is_running(void) {
    while (running_count && has_news(P_PID, running[running_count - 1], WEXITED | __WALL))
        running_count--;
    return running_count;
}

// A copy of the program carries on under the runtime, since its threads and locks are emulated.
static void carry_on_in_child(void) {
    run_detach();
    running_count = 0;
    identity_become_child();
    tls_publish(tls_current()); // glibc's fork looks for the thread in its lists
    pages_forget();
    timers_forget();
    signals_discard(~(signal_set)0);
    traps_rearm();
}

// One that shares the program's memory, as posix_spawn's does, goes straight to the kernel.
static void start_sharing_child(void *registers) {
    signals_bequeath();
    context_resume(registers);
}

static long start(struct call *call) {
    if (call->number != SYS_clone)
        return KERNEL(fork); // a vfork cannot return through the handler's frames twice
    if (call->a & CLONE_VM && call->b && call->trap) {
        static gregset_t registers;
        call_child_registers(call, registers);
        return kernel_clone(call->a & ~(CLONE_SIGHAND | CLONE_PIDFD), call->b, (int *)call->d,
                            call->e, start_sharing_child, registers);
    }
    long result = KERNEL(clone, call->a & ~(CLONE_VM | CLONE_VFORK | CLONE_SIGHAND), 0, call->c,
                         call->d, call->e);
    if (result == 0 && call->b && call->trap)
        call->trap->uc_mcontext.gregs[REG_RSP] = call->b;
    return result;
}

long child_clone(struct call *call) {
    if (call->number == SYS_clone && call->a & CLONE_THREAD)
        return call->trap ? adopted_start(call) : -EINVAL;
    engine_step(OP_SYSTEM_CALL, 0, call->site);
    run_caveat(CAVEAT_CHILD, "");
    snapshot_taint();
    stall_note_progress();
    was_started = true;
    clock_spend(START_NANOSECONDS);
    long result = start(call);
    if (result == 0)
        carry_on_in_child();
    else if (result > 0 && running_count < MAX_CHILDREN)
        running[running_count++] = (pid_t)result;
    return result;
}

static bool can_collect(void *context) {
    const struct call *call = context;
    if (call->number == SYS_waitid)
        return has_news(call->a, call->b, call->d);
    pid_t id = (pid_t)call->a;
    return has_news(id == -1 ? P_ALL
                    : id > 0 ? P_PID
                             : P_PGID,
                    id < 0 ? -id : id, call->c | WEXITED);
}

long child_wait(struct call *call) {
    long options = call->number == SYS_waitid ? call->d : call->c;
    struct wait wait = {OP_CHILD_WAIT,   0,
                        call->site,      .is_ready = can_collect,
                        .context = call, .kind = WAIT_RESTARTABLE};
    stall_suspect(OP_CHILD_WAIT);
    int error = wait_until(&wait, options & WNOHANG ? 0 : NEVER);
    if (error == EINTR)
        return -EINTR;
    long result = call_pass(call);
    queue_recheck_all();
    signals_absorb(0);
    signals_deliver();
    return result;
}

// The kernel can mark the shared mutexes that a dead child held, if it knows the holder's id.
long child_set_robust_list(struct call *call) {
    return engine.current->id == KERNEL(gettid) ? call_pass(call) : 0;
}
