#include "runtime/posix/process/failure.h"

#include "runtime/machine/libc.h"
#include "runtime/posix/signal/signals.h"

#undef NDEBUG // which would hide the declaration of __assert_fail
#include <assert.h>
#include <string.h>

enum { MAX_SIGNAL_FRAME_BYTES = 12 << 10 };

// An assertion that has failed, while the program's own handler for SIGABRT runs.
static RUN_STATE struct assertion {
    const char *text, *file;
    unsigned line;
} failed;

static _Noreturn void report(struct assertion assertion) {
    run_fail_at(FAILURE_ASSERTION,
                &(struct failure_place){assertion.file, assertion.line, SIGABRT, 0},
                "assertion failed: %s", assertion.text);
}

EXPORT void __assert_fail(const char *text, const char *file, unsigned line, const char *function) {
    if (!signals_has_handler(SIGABRT) && !run_is_detached())
        report((struct assertion){text, file, line});
    failed = (struct assertion){text, file, line};
    REAL(__assert_fail)(text, file, line, function);
    __builtin_unreachable();
}

// The kernel gives no address when it is a signal's frame that does not fit.
static bool has_overflowed(const siginfo_t *info, const ucontext_t *context) {
    uintptr_t frame = context->uc_mcontext.gregs[REG_RSP] - MAX_SIGNAL_FRAME_BYTES;
    return fiber_overflowed(&engine.current->fiber,
                            info->si_code == SI_KERNEL ? frame : (uintptr_t)info->si_addr);
}

void failure_by_signal(const siginfo_t *info, const ucontext_t *context) {
    int number = info->si_signo;
    uintptr_t address = (uintptr_t)info->si_addr;
    struct failure_place place = {.status = number,
                                  .fault = context ? context->uc_mcontext.gregs[REG_RIP] : 0};
    if (number == SIGABRT && failed.text)
        report(failed);
    if (number == SIGABRT)
        run_fail_at(FAILURE_CRASH, &place, "aborted");
    if (context && number == SIGSEGV && has_overflowed(info, context))
        run_fail_at(FAILURE_CRASH, &place, "stack overflow");
    if (context && number == SIGSEGV && info->si_code != SI_KERNEL)
        run_fail_at(FAILURE_CRASH, &place, "segmentation fault at address 0x%lx", address);
    const char *name = sigabbrev_np(number);
    if (!name)
        run_fail_at(FAILURE_CRASH, &place, "killed by signal %d", number);
    run_fail_at(FAILURE_CRASH, &place, "killed by SIG%s (%s)", name, sigdescr_np(number));
}
