#include "runtime/posix/process/exit.h"

#include "runtime/engine/run.h"
#include "runtime/machine/libc.h"
#include "runtime/posix/io/streams.h"

#include <stdlib.h>
#include <unistd.h>

// Threads that are still running may do anything up to the very end.
static void take_exit_step(uintptr_t site) {
    if (UNLIKELY(engine_has_company()))
        engine_step(OP_EXIT, 0, site);
}

static RUN_STATE uintptr_t exit_site;
RUN_STATE void (*exit_prelude)(uintptr_t site);

// The last exit handler to run. Ending here saves the trap that libc's own ending would cost.
static void finish(int status, UNUSED void *unused) {
    take_exit_step(exit_site);
    streams_flush();
    run_exit(status);
}

void exit_boot(void) {
    on_exit(finish, NULL);
}

void exit_process(int status, uintptr_t site) {
    if (UNLIKELY(exit_prelude) && status == 0 && !run_is_detached())
        exit_prelude(site);
    if (UNLIKELY(engine_has_company()))
        take_exit_step(exit_site = site);
    REAL(exit)(status);
    __builtin_unreachable();
}

long exit_call(struct call *call) {
    take_exit_step(call->site);
    run_exit((int)call->a);
}

EXPORT void exit(int status) {
    exit_process(status, CALLER);
}

EXPORT void _exit(int status) {
    take_exit_step(CALLER);
    run_exit(status);
}
