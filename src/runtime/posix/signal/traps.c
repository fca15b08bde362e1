#include "runtime/posix/signal/traps.h"

#include "runtime/engine/watchdog.h"
#include "runtime/machine/guard.h"
#include "runtime/machine/snapshot.h"
#include "runtime/machine/venture.h"
#include "runtime/posix/signal/signals.h"
#include "runtime/posix/system/call.h"

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};

static bool has_guard;
static siginfo_t forwarded_fault;

static void on_system_call(UNUSED int number, siginfo_t *info, void *opaque) {
    ucontext_t *context = opaque;
    greg_t *registers = context->uc_mcontext.gregs;
    if (info->si_code == GUARD_SIGNAL_CODE) {
        registers[REG_RAX] = call_dispatch(&(struct call){
            info->si_syscall, registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
            registers[REG_R10], registers[REG_R8], registers[REG_R9], registers[REG_RIP], context});
    } else if (forwarded_fault.si_signo) {
        siginfo_t fault = forwarded_fault;
        forwarded_fault.si_signo = 0;
        signals_act(&fault, context);
    } else {
        watchdog_preempt(context);
    }
}

// This runs on the signal stack, which all fibers share, so a handler of the program's must not.
// SIGSYS takes the fault over to the worker's own stack, unless that is what ran out.
static void on_fault(int number, siginfo_t *info, void *context) {
    if (number == SIGSEGV && snapshot_admit((uintptr_t)info->si_addr))
        return;
    uintptr_t stack = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RSP];
    bool is_overflow = number == SIGSEGV && (uintptr_t)info->si_addr - stack + PAGE_BYTES < 1 << 16;
    if (signals_has_handler(number) && !is_overflow && !engine.muted) {
        snapshot_unseal();
        forwarded_fault = *info;
        kernel_raise(SIGSYS);
        return;
    }
    kernel_mask(kernel_deferred);
    venture_recover();
    signals_act(info, context);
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
    return KERNEL(rt_sigtimedwait, &kernel_deferred, info, &(struct timespec){0},
                  sizeof kernel_deferred) > 0;
}
