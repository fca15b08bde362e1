#include "runtime/posix/system/call.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/stall.h"
#include "runtime/machine/snapshot.h"
#include "runtime/posix/io/files.h"
#include "runtime/posix/io/poll.h"
#include "runtime/posix/io/sockets.h"
#include "runtime/posix/io/transfer.h"
#include "runtime/posix/process/child.h"
#include "runtime/posix/process/exec.h"
#include "runtime/posix/process/exit.h"
#include "runtime/posix/process/identity.h"
#include "runtime/posix/process/limits.h"
#include "runtime/posix/process/memory.h"
#include "runtime/posix/signal/calls.h"
#include "runtime/posix/sync/futex.h"
#include "runtime/posix/system/time.h"
#include "runtime/posix/system/timers.h"
#include "runtime/posix/thread/adopted.h"
#include "runtime/posix/thread/attributes.h"
#include "runtime/posix/thread/cancel.h"
#include "runtime/posix/thread/wait.h"

#include <string.h>
#include <sys/prctl.h>

enum { FIRST_RETRY_NANOSECONDS = 1000000, LAST_RETRY_NANOSECONDS = 250000000 };

// How much of the world outside the run's own memory a call involves.
enum scope {
    SCOPE_KERNEL,  // its handler deals with whatever it changes
    SCOPE_QUERY,   // it changes nothing, so it may come before the snapshot
    SCOPE_VIRTUAL, // and the kernel never sees it
};

uintptr_t call_latest_raw_site;

static long attempt(const struct call *call) {
    return kernel_call(call->number, call->a, call->b, call->c, call->d, call->e, call->f);
}

// Only the watchdog's timer can interrupt a real call, so EINTR means that it blocked. What it
// waits for may be another worker's doing, or the outside world's.
long call_pass(struct call *call) {
    snapshot_unseal();
    long result = attempt(call);
    if (LIKELY(result != -EINTR))
        return result;
    run_caveat(CAVEAT_OUTSIDE, "");
    uint64_t started = kernel_now();
    for (uint64_t pause = FIRST_RETRY_NANOSECONDS; result == -EINTR; result = attempt(call)) {
        if (kernel_now() - started > clock_patience(host.listen(0, false)))
            run_abandon(CAVEAT_ABANDONED);
        stall_note_progress();
        struct wait wait = {OP_RETRY, 0, call->site, .kind = WAIT_RESTARTABLE};
        if (wait_until(&wait, clock_after(pause)) == EINTR)
            break;
        pause = lesser(2 * pause, LAST_RETRY_NANOSECONDS);
    }
    return result;
}

long call_refuse(const char *what) {
    run_caveat(CAVEAT_REFUSED, what);
    return -ENOSYS;
}

void call_child_registers(const struct call *call, gregset_t registers) {
    memcpy(registers, call->trap->uc_mcontext.gregs, sizeof(gregset_t));
    registers[REG_RAX] = 0;
    registers[REG_RSP] = call->b ? call->b : registers[REG_RSP];
}

static long pretend(UNUSED struct call *call) {
    return 0;
}

// libc has another way, which Heddle controls.
static long hide(UNUSED struct call *call) {
    return -ENOSYS;
}

static long forbid(UNUSED struct call *call) {
    run_caveat(CAVEAT_REFUSED, "setting the machine's clock");
    return -EPERM;
}

static long refuse_io_uring(UNUSED struct call *call) {
    return call_refuse("io_uring");
}

static long refuse_seccomp(UNUSED struct call *call) {
    return call_refuse("seccomp");
}

static long yield(struct call *call) {
    engine_yield(OP_YIELD, call->site);
    return 0;
}

// It may change the process in a way that cannot be undone.
static long pass_unknown(struct call *call) {
    engine_commence();
    snapshot_taint();
    return files_inspect(call);
}

static long control_process(struct call *call) {
    switch (call->a) {
    case PR_SET_NAME:
    case PR_GET_NAME:
        return attributes_name(call);
    case PR_SET_SECCOMP:
        return refuse_seccomp(call);
    case PR_SET_SYSCALL_USER_DISPATCH:
        return call_refuse("Syscall User Dispatch");
    case PR_SET_VMA:
    case PR_SET_TIMERSLACK:
        return 0;
    default:
        return pass_unknown(call);
    }
}

static const struct row {
    call_handler *handler;
    enum scope scope;
} rows[] = {
#define CALL(name, scope, handler) [SYS_##name] = {handler, SCOPE_##scope},
#include "runtime/posix/system/calls.def"
#undef CALL
};

long call_dispatch(struct call *call) {
    static const struct row unknown = {pass_unknown, SCOPE_KERNEL};
    bool is_known = (unsigned long)call->number < COUNT_OF(rows) && rows[call->number].handler;
    const struct row *row = is_known ? &rows[call->number] : &unknown;
    if (UNLIKELY(engine.muted && !engine.commenced && row->scope == SCOPE_KERNEL))
        return attempt(call); // on the runtime's behalf
    if (row->scope == SCOPE_KERNEL)
        engine_commence();
    if (row->scope != SCOPE_VIRTUAL)
        snapshot_unseal();
    long result = row->handler(call);
    if (row->scope == SCOPE_KERNEL && result < 0)
        stall_note_miss();
    return result;
}

long call_dispatch_raw(struct call *call) {
    struct thread *thread = thread_self();
    thread->raw_call_site = call_latest_raw_site = call->site;
    cancel_test();
    long result = call_dispatch(call);
    thread->raw_call_site = 0;
    return result;
}
