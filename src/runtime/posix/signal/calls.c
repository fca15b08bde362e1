#include "runtime/posix/signal/calls.h"

#include "runtime/machine/snapshot.h"
#include "runtime/posix/io/files.h"
#include "runtime/posix/process/identity.h"
#include "runtime/posix/signal/signals.h"
#include "runtime/posix/system/time.h"
#include "runtime/posix/thread/wait.h"

// glibc keeps these two for itself.
enum { CANCEL_SIGNAL = 32, CREDENTIALS_SIGNAL = 33 };
#define INTERNAL (signal_bit(CANCEL_SIGNAL) | signal_bit(CREDENTIALS_SIGNAL))

// Whether children become zombies is the kernel's business.
static void follow_child_action(const struct kernel_action *action) {
    static RUN_STATE bool reaps;
    bool wanted = action->handler == (uintptr_t)SIG_IGN || action->flags & SA_NOCLDWAIT;
    if (wanted == reaps)
        return;
    engine_commence();
    snapshot_taint();
    kernel_handle(SIGCHLD, (uintptr_t)SIG_DFL, (reaps = wanted) ? SA_NOCLDWAIT : 0, 0);
}

long signal_set_action(struct call *call) {
    int number = (int)call->a;
    if (!signals_is_number(number) || (call->b && (number == SIGKILL || number == SIGSTOP)))
        return -EINVAL;
    if (call->b && engine_has_company())
        engine_step(OP_SYSTEM_CALL, 0, call->site);
    struct kernel_action before = signal_state.actions[number];
    if (call->b) {
        const struct kernel_action *action = (const struct kernel_action *)call->b;
        order_release(SIGNALS_OBJECT);
        signal_state.actions[number] = *action;
        if (action->handler == (uintptr_t)SIG_IGN)
            signals_discard(signal_bit(number));
        if (number == SIGCHLD)
            follow_child_action(action);
    }
    if (call->c)
        *(struct kernel_action *)call->c = before;
    return 0;
}

static long set_mask(int how, const signal_set *set, signal_set *before, signal_set spared,
                     uintptr_t site) {
    signal_set mask = thread_self()->mask;
    if (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
        return -EINVAL;
    if (set) {
        signal_set given = *set & ~spared;
        signal_set wanted = how == SIG_BLOCK     ? mask | given
                            : how == SIG_UNBLOCK ? mask & ~given
                                                 : given;
        if (wanted != mask && engine_has_company())
            engine_step(OP_SIGNAL_MASK, SIGNALS_OBJECT, site);
        signals_block_only(wanted);
    }
    if (before)
        *before = mask;
    signals_deliver();
    return 0;
}

long signal_set_mask(struct call *call) {
    return set_mask((int)call->a, (const signal_set *)call->b, (signal_set *)call->c, 0,
                    call->site);
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *before) {
    return (int)-set_mask(how, (const signal_set *)set, (signal_set *)before, INTERNAL, CALLER);
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *before) {
    return (int)call_return(
        set_mask(how, (const signal_set *)set, (signal_set *)before, INTERNAL, CALLER));
}

// Handlers for faults already run on a stack of the runtime's when they have to.
long signal_set_stack(struct call *call) {
    stack_t *current = &thread_traits(engine.current)->signal_stack, before = *current;
    const stack_t *wanted = (const stack_t *)call->a;
    if (wanted && wanted->ss_flags & ~(SS_DISABLE | SS_ONSTACK | INT32_MIN))
        return -EINVAL;
    if (wanted && !(wanted->ss_flags & SS_DISABLE) && wanted->ss_size < 2048)
        return -ENOMEM;
    if (wanted)
        *current = wanted->ss_flags & SS_DISABLE ? (stack_t){0} : *wanted;
    if (call->b)
        *(stack_t *)call->b = before.ss_size ? before : (stack_t){.ss_flags = SS_DISABLE};
    return 0;
}

long signal_get_pending(struct call *call) {
    engine_step(OP_SYSTEM_CALL, 0, call->site);
    signals_absorb(0);
    *(signal_set *)call->a = signals_pending(engine.current) & thread_self()->mask;
    return 0;
}

// `target` is a thread, or 0 for this process. `given` may be NULL.
static long send(int number, int32_t target, const siginfo_t *given, uintptr_t site) {
    if (number && !signals_is_number(number))
        return -EINVAL;
    engine_step(OP_KILL, number, site);
    if (target && !worker_find(target))
        return -ESRCH;
    if (!number)
        return 0;
    siginfo_t info = {.si_code = target ? SI_TKILL : SI_USER};
    info.si_pid = identity_process();
    info.si_uid = KERNEL(getuid);
    if (given)
        info = *given;
    info.si_signo = number;
    order_release(SIGNALS_OBJECT);
    if (number == SIGKILL)
        signals_act(&info, NULL);
    if (!signals_post(&info, target))
        return -EAGAIN;
    if (seats_has(&engine_sets.interrupted, worker_seat(engine.current)))
        signals_deliver();
    engine_resume(0, site);
    return 0;
}

long signal_send(struct call *call) {
    bool is_own = (int32_t)call->a == identity_process();
    // setuid would have each thread repeat the call, which fibers have made already.
    if (is_own && call->number == SYS_tgkill && call->c == CREDENTIALS_SIGNAL)
        return -ESRCH;
    if (call->number == SYS_tkill && worker_find((int32_t)call->a))
        return send((int)call->b, (int32_t)call->a, NULL, call->site);
    if (is_own && (call->number == SYS_tgkill || call->number == SYS_rt_tgsigqueueinfo))
        return (int32_t)call->b <= 0
                   ? -EINVAL
                   : send((int)call->c, (int32_t)call->b,
                          call->number == SYS_tgkill ? NULL : (siginfo_t *)call->d, call->site);
    if (is_own)
        return send((int)call->b, 0, call->number == SYS_kill ? NULL : (siginfo_t *)call->c,
                    call->site);
    call->a = identity_to_real((int32_t)call->a);
    long result = files_inspect(call);
    signals_absorb(0); // it may have gone to this process's own group
    signals_deliver();
    return result;
}

// A thread that has ended but has not been joined is still a valid target.
static int send_to_thread(pthread_t handle, int number, const siginfo_t *given, uintptr_t site) {
    const struct worker *worker = thread_find(handle);
    if (!worker)
        return ESRCH;
    if (signals_is_number(number) && signal_bit(number) & INTERNAL)
        return EINVAL;
    long result = send(number, worker->id, given, site);
    return result == -ESRCH ? 0 : (int)-result;
}

EXPORT int pthread_kill(pthread_t handle, int number) {
    return send_to_thread(handle, number, NULL, CALLER);
}

EXPORT int pthread_sigqueue(pthread_t handle, int number, const union sigval value) {
    siginfo_t info = {.si_code = SI_QUEUE};
    info.si_pid = identity_process();
    info.si_uid = KERNEL(getuid);
    info.si_value = value;
    return send_to_thread(handle, number, &info, CALLER);
}

long signal_suspend(struct call *call) {
    // A signal that comes just before `pause` is lost on it.
    engine_step(OP_SIGNAL_MASK, SIGNALS_OBJECT, call->site);
    signal_set before = thread_self()->mask;
    if (call->number == SYS_rt_sigsuspend)
        signals_block_only(*(const signal_set *)call->a);
    wait_until(&(struct wait){OP_SIGNAL_WAIT, 0, call->site, .kind = WAIT_INTERRUPTIBLE}, NEVER);
    signals_block_only(before);
    signals_deliver();
    return -EINTR;
}

static bool has_awaited(void *worker) {
    return signals_pending(worker) & thread_of(worker)->awaited;
}

long signal_accept(struct call *call) {
    const struct timespec *limit = (const struct timespec *)call->c;
    if (limit && !time_is_duration(limit))
        return -EINVAL;
    struct thread *thread = thread_self();
    struct wait wait = {OP_SIGNAL_WAIT,
                        0,
                        call->site,
                        SIGNALS_OBJECT,
                        has_awaited,
                        engine.current,
                        .kind = WAIT_INTERRUPTIBLE};
    thread->awaited = *(const signal_set *)call->a;
    int error = wait_until(&wait, time_after(limit));
    siginfo_t info;
    bool found = !error && signals_take(thread->awaited, &info);
    thread->awaited = 0;
    if (found && call->b)
        *(siginfo_t *)call->b = info;
    signals_deliver();
    return found ? info.si_signo : error == ETIMEDOUT ? -EAGAIN : -EINTR;
}
