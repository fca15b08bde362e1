#include "runtime/posix/signal/signals.h"

#include "runtime/engine/stall.h"
#include "runtime/posix/process/failure.h"
#include "runtime/posix/process/identity.h"
#include "runtime/posix/signal/calls.h"
#include "runtime/posix/signal/traps.h"

#include <string.h>

enum { MAX_PENDING = 4096, FIRST_REALTIME = 32 };

#define UNBLOCKABLE (signal_bit(SIGKILL) | signal_bit(SIGSTOP))
#define STOPPING                                                                                   \
    (signal_bit(SIGSTOP) | signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU))
#define HARMLESS                                                                                   \
    (signal_bit(SIGCHLD) | signal_bit(SIGCONT) | signal_bit(SIGURG) | signal_bit(SIGWINCH))
#define SHUTDOWN                                                                                   \
    (signal_bit(SIGINT) | signal_bit(SIGTERM) | signal_bit(SIGHUP) | signal_bit(SIGQUIT))

RUN_STATE struct signal_state signal_state;

// In order of arrival.
static RUN_STATE struct pending {
    siginfo_t info;
    int32_t target;
} pending[MAX_PENDING];

#define FOR_EACH_PENDING(entry)                                                                    \
    for (struct pending *entry = pending; (entry) < pending + signal_state.pending_count; (entry)++)

void signals_boot(void) {
    for (int number = 1; number < SIGNAL_LIMIT; number++)
        KERNEL(rt_sigaction, number, NULL, &signal_state.actions[number], sizeof(signal_set));
    threads[0].mask = kernel_mask(0);
}

void signals_bequeath(void) {
    for (int number = 1; number < SIGNAL_LIMIT; number++)
        kernel_handle(number, signal_state.actions[number].handler == (uintptr_t)SIG_IGN, 0, 0);
    kernel_mask(thread_self()->mask);
}

static bool is_ignored(int number) {
    uintptr_t handler = signal_state.actions[number].handler;
    return handler == (uintptr_t)SIG_IGN ||
           (handler == (uintptr_t)SIG_DFL && signal_bit(number) & HARMLESS);
}

static bool can_take(const struct worker *worker, const struct pending *entry) {
    const struct thread *thread = thread_of(worker);
    return (!entry->target || entry->target == worker->id) &&
           signal_bit(entry->info.si_signo) & (~thread->mask | thread->awaited);
}

// As on Linux, main is preferred.
static struct worker *find_taker(const struct pending *entry) {
    FOR_EACH_SEAT (seat, &engine_sets.live)
        if (can_take(&workers[seat], entry))
            return &workers[seat];
    return NULL;
}

void signals_route(void) {
    FOR_EACH_PENDING (entry) {
        struct worker *taker = find_taker(entry);
        if (taker && !(thread_of(taker)->awaited & signal_bit(entry->info.si_signo)))
            engine_interrupt(taker);
    }
    queue_recheck(SIGNALS_OBJECT);
    signal_update_descriptors();
}

bool signals_post(const siginfo_t *info, int32_t target) {
    struct pending fresh = {*info, target};
    struct worker *taker = find_taker(&fresh);
    int number = info->si_signo;
    if (is_ignored(number) && taker && !(thread_of(taker)->mask & signal_bit(number)))
        return true;
    FOR_EACH_PENDING (entry)
        if (number < FIRST_REALTIME && entry->info.si_signo == number && entry->target == target)
            return true;
    if (signal_state.pending_count == MAX_PENDING)
        return false;
    pending[signal_state.pending_count++] = fresh;
    stall_note_progress();
    signals_route();
    return true;
}

int signals_post_expiry(const siginfo_t *info, int32_t target) {
    FOR_EACH_PENDING (entry)
        if (entry->info.si_code == SI_TIMER && entry->info.si_timerid == info->si_timerid)
            return entry->info.si_overrun += 1 + info->si_overrun;
    signals_post(info, target);
    return info->si_overrun;
}

void signals_absorb(int32_t target) {
    for (siginfo_t info; traps_take_deferred(&info);) {
        if (info.si_code <= SI_USER)
            info.si_pid = identity_from_real(info.si_pid);
        signals_post(&info, info.si_signo == SIGPIPE ? target : 0);
    }
}

signal_set signals_pending(const struct worker *worker) {
    signal_set set = 0;
    FOR_EACH_PENDING (entry)
        if (!worker || !entry->target || entry->target == worker->id)
            set |= signal_bit(entry->info.si_signo);
    return set;
}

static void drop(struct pending *entry) {
    memmove(entry, entry + 1, (pending + --signal_state.pending_count - entry) * sizeof *entry);
}

bool signals_take(signal_set set, siginfo_t *info) {
    struct pending *first = NULL;
    FOR_EACH_PENDING (entry)
        if ((!entry->target || entry->target == engine.current->id) &&
            set & signal_bit(entry->info.si_signo) &&
            (!first || entry->info.si_signo < first->info.si_signo))
            first = entry;
    if (!first)
        return false;
    *info = first->info;
    drop(first);
    order_acquire(SIGNALS_OBJECT);
    queue_recheck(SIGNALS_OBJECT);
    signal_update_descriptors();
    return true;
}

void signals_discard(signal_set set) {
    for (uint32_t i = signal_state.pending_count; i-- > 0;)
        if (set & signal_bit(pending[i].info.si_signo))
            drop(&pending[i]);
}

signal_set signals_block_only(signal_set mask) {
    signal_set before = thread_self()->mask;
    thread_self()->mask = mask & ~UNBLOCKABLE;
    if (UNLIKELY(signal_state.pending_count))
        signals_route();
    return before;
}

static void call_handler_of(siginfo_t *info, ucontext_t *context) {
    int number = info->si_signo;
    struct thread *thread = thread_self();
    struct kernel_action action = signal_state.actions[number];
    enum disturbance disturbance = action.flags & SA_RESTART ? DISTURBED_RESTART : DISTURBED;
    disturbance = greater(disturbance, thread->disturbance);
    if (action.flags & SA_RESETHAND)
        signal_state.actions[number].handler = (uintptr_t)SIG_DFL;
    signal_set awaited = thread->awaited, own = action.flags & SA_NODEFER ? 0 : signal_bit(number);
    uintptr_t raw_call_site = thread->raw_call_site;
    thread->awaited = thread->raw_call_site = 0;
    signal_set before = signals_block_only(thread->mask | action.mask | own);
    ucontext_t made_up = {.uc_sigmask = {{before}}, .uc_mcontext.fpregs = &made_up.__fpregs_mem};
    made_up.uc_mcontext.gregs[REG_RIP] = (greg_t)engine.current->step.site;
    made_up.uc_mcontext.gregs[REG_RSP] = (greg_t)&made_up;
    ((signal_handler *)action.handler)(number, info, context ? context : &made_up);
    thread->awaited = awaited;
    thread->raw_call_site = raw_call_site;
    thread->disturbance = disturbance;
    signals_block_only(before);
}

void signals_act(siginfo_t *info, ucontext_t *context) {
    int number = info->si_signo;
    bool is_blocked_fault = context && thread_self()->mask & signal_bit(number);
    if (signals_has_handler(number) && !is_blocked_fault)
        call_handler_of(info, context);
    else if (context || !(is_ignored(number) || signal_bit(number) & STOPPING))
        failure_by_signal(info, context);
    else if (signal_bit(number) & STOPPING && !is_ignored(number) && run_is_detached())
        kernel_raise(SIGSTOP);
}

void signals_deliver(void) {
    const struct thread *thread = thread_self();
    for (siginfo_t info;
         signal_state.pending_count && signals_take(~(thread->mask | thread->awaited), &info);)
        signals_act(&info, NULL);
    if (!thread->cancel_pending)
        seats_remove(&engine_sets.interrupted, worker_seat(engine.current));
}

bool signals_await_shutdown(const struct worker *worker) {
    const struct thread *thread = thread_of(worker);
    if (worker->step.operation != OP_SIGNAL_WAIT)
        return false;
    for (int number = 1; number <= SIGTERM; number++)
        if (signal_bit(number) & SHUTDOWN & ~thread->mask && signals_has_handler(number))
            return true;
    return thread->awaited & SHUTDOWN;
}
