#include "runtime/posix/signal/traps.h"

#include "runtime/engine/stall.h"
#include "runtime/engine/watchdog.h"
#include "runtime/machine/cycles.h"
#include "runtime/machine/guard.h"
#include "runtime/machine/snapshot.h"
#include "runtime/machine/tls.h"
#include "runtime/machine/venture.h"
#include "runtime/posix/process/failure.h"
#include "runtime/posix/signal/signals.h"
#include "runtime/posix/system/call.h"

#include <asm/prctl.h>

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};

enum { SYSCALL_BYTES = 2 };

static bool has_guard;

static struct {
    siginfo_t info;
    greg_t stack;
} forwarded_fault;

// A signal that is usually a fault, and so is never blocked, but which another process sent.
static siginfo_t sent_fault;

static long serve(ucontext_t *context, long number) {
    const greg_t *registers = context->uc_mcontext.gregs;
    struct call call = {number,
                        registers[REG_RDI],
                        registers[REG_RSI],
                        registers[REG_RDX],
                        registers[REG_R10],
                        registers[REG_R8],
                        registers[REG_R9],
                        registers[REG_RIP],
                        context};
    if (UNLIKELY(plan.trials))
        job->trial.answer.effort += TRAP_EFFORT;
    return call_dispatch_raw(&call);
}

static void on_system_call(UNUSED int number, siginfo_t *info, void *opaque) {
    ucontext_t *context = opaque;
    if (info->si_code == GUARD_SIGNAL_CODE) {
        context->uc_mcontext.gregs[REG_RAX] = serve(context, info->si_syscall);
    } else if (forwarded_fault.info.si_signo) {
        siginfo_t fault = forwarded_fault.info;
        forwarded_fault.info.si_signo = 0;
        context->uc_mcontext.gregs[REG_RSP] = forwarded_fault.stack;
        signals_act(&fault, context);
    } else {
        watchdog_preempt(context);
    }
}

// Whether the runtime itself caused a segmentation fault, and has put that right.
static bool was_provoked(const siginfo_t *info, greg_t *registers) {
    if (info->si_code != SI_KERNEL)
        return snapshot_admit((uintptr_t)info->si_addr);
    if (cycles_allow()) {
        stall_note_progress();
        return true;
    }
    if (!snapshot_unseal())
        return false;
    // The kernel could not put the guard's signal on a sealed stack, so the call must trap again.
    if (registers[REG_RCX] == registers[REG_RIP])
        registers[REG_RIP] -= SYSCALL_BYTES;
    return true;
}

static bool has_handler_for(int number, bool is_overflow) {
    if (!signals_has_handler(number) || engine.muted)
        return false;
    return !is_overflow || (signal_state.actions[number].flags & SA_ONSTACK &&
                            thread_traits(engine.current)->signal_stack.ss_size);
}

// This runs on the signal stack, which all fibers share, so a handler of the program's must not.
// SIGSYS takes the fault over to the worker's own stack, or to a spare one if that has run out.
static void on_fault(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (number == SIGSEGV && was_provoked(info, registers))
        return;
    bool was_sent = info->si_code <= SI_USER && info->si_pid != KERNEL(getpid);
    if (was_sent && signal_state.actions[number].handler != (uintptr_t)SIG_DFL) {
        sent_fault = *info;
        return;
    }
    uintptr_t stack = registers[REG_RSP];
    bool is_overflow = number == SIGSEGV && (uintptr_t)info->si_addr - stack + PAGE_BYTES < 1 << 16;
    if (has_handler_for(number, is_overflow)) {
        snapshot_unseal();
        forwarded_fault = (__typeof__(forwarded_fault)){*info, registers[REG_RSP]};
        if (is_overflow)
            registers[REG_RSP] = (greg_t)fiber_spare_stack(&engine.current->fiber);
        kernel_raise(SIGSYS);
        return;
    }
    kernel_mask(kernel_deferred);
    venture_recover();
    if (tls_current() != engine.current->fiber.thread_pointer) // the program has overwritten it
        KERNEL(arch_prctl, ARCH_SET_FS, workers[0].fiber.thread_pointer);
    failure_by_signal(info, context);
}

static void on_tick(UNUSED int number, siginfo_t *info, void *context) {
    watchdog_tick(info, context);
}

bool traps_install(void) {
    fiber_set_signal_stack(0);
    signal_set held = signal_bit(SIGSYS) | signal_bit(WATCHDOG_SIGNAL);
    kernel_handle(SIGSYS, (uintptr_t)on_system_call, 0, 0);
    kernel_handle(WATCHDOG_SIGNAL, (uintptr_t)on_tick, SA_ONSTACK, held);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        kernel_handle(faults[i], (uintptr_t)on_fault, SA_ONSTACK, held);
    return has_guard = guard_arm();
}

void traps_rearm(void) {
    signal_set immediate = signal_bit(SIGSYS) | signal_bit(WATCHDOG_SIGNAL);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        immediate |= signal_bit(faults[i]);
    if (plan.debugger) // or neither Ctrl-C nor a hang-up would reach it
        immediate |= signal_bit(SIGINT) | signal_bit(SIGHUP) | signal_bit(SIGTERM);
    kernel_deferred = has_guard ? ~immediate : 0;
    kernel_mask(kernel_deferred);
    guard_arm();
    watchdog_start();
}

bool traps_take_deferred(siginfo_t *info) {
    if (sent_fault.si_signo) {
        *info = sent_fault;
        sent_fault.si_signo = 0;
        return true;
    }
    return KERNEL(rt_sigtimedwait, &kernel_deferred, info, &(struct timespec){0},
                  sizeof kernel_deferred) > 0;
}
