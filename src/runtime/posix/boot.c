// Taking the process over, and what the engine needs of its operating system.
#include "runtime/machine/guard.h"
#include "runtime/machine/libc.h"
#include "runtime/posix/io/descriptors.h"
#include "runtime/posix/io/streams.h"
#include "runtime/posix/process/allocator.h"
#include "runtime/posix/process/exec.h"
#include "runtime/posix/process/exit.h"
#include "runtime/posix/process/finalizers.h"
#include "runtime/posix/signal/signals.h"
#include "runtime/posix/signal/traps.h"
#include "runtime/posix/sync/glib.h"
#include "runtime/posix/system/outside.h"
#include "runtime/posix/thread/attributes.h"
#include "runtime/posix/thread/cancel.h"
#include "runtime/posix/thread/keys.h"

#include <asm/hwcap2.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

enum { UNLIMITED_STACK_BYTES = 512 << 20 };

typedef int main_function(int count, char **arguments, char **environment);

EXPORT int __libc_start_main(main_function *main, int count, char **arguments, void (*init)(void),
                             void (*fini)(void), void (*loader_fini)(void), void *stack_end);

static struct {
    main_function *main;
    int count;
    char **arguments;
    void (*init)(void), (*loader_fini)(void);
} program;

// This runs before every other constructor, libc's included.
__attribute__((constructor)) static void boot(UNUSED int count, UNUSED char **arguments,
                                              char **environment) {
    if (!exec_hide_settings(environment))
        link_break("Heddle's runtime works only under the heddle command\n", 0);
    link_open();
    job->caveats[CAVEAT_EXEC].raised &= job->caveats[CAVEAT_EXEC].stack.depth > 0;
    engine_boot();
    descriptors_boot();
    link_bequeath(false);
    signals_boot();
    libc_prepare();
    keys_boot();
    exit_boot();
    allocator_boot();
    attributes_boot();
    bool has_guard = traps_install();
    if (!has_guard)
        run_caveat(CAVEAT_NO_DISPATCH, "");
    fibers_on_threads =
        plan.backend == BACKEND_THREADS || !has_guard || !(getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE);
    if (fibers_on_threads)
        plan.reset = RESET_FORK;
    environ = environment;
    allocator_warm_up();
}

static void *call_main(UNUSED void *unused) {
    engine_commence();
    exit_process(program.main(program.count, program.arguments, environ),
                 (uintptr_t)program.main + 1);
}

static int run_main(UNUSED int count, UNUSED char **arguments, UNUSED char **environment) {
    thread_run_main(call_main);
    return 0;
}

static void *start_libc(void) {
    REAL(__libc_start_main)
    (run_main, program.count, program.arguments, program.init, NULL,
     finalizers_replace(program.loader_fini), NULL);
    return NULL;
}

// Main moves to a stack whose address does not depend on the size of the environment.
int __libc_start_main(main_function *main, int count, char **arguments, void (*init)(void),
                      UNUSED void (*fini)(void), void (*loader_fini)(void),
                      UNUSED void *stack_end) {
    program = (__typeof__(program)){main, count, arguments, init, loader_fini};
    struct rlimit limit = {0};
    KERNEL(getrlimit, RLIMIT_STACK, &limit);
    struct fiber *fiber = &workers[0].fiber;
    fiber->stack = fiber_place_stack(0, lesser(limit.rlim_cur, UNLIMITED_STACK_BYTES));
    if (!fiber->stack.end)
        link_break("cannot map a stack (is `ulimit -v` set?)", 0);
    context_call(&fiber->context, fiber->stack.end, start_libc);
    return 0;
}

static void attend(void) {
    signals_deliver();
    cancel_test_async();
}

static int32_t holder(const struct worker *worker) {
    const struct step *step = &worker->step;
    switch (step->operation) {
    case OP_LOCK:
        return ((const pthread_mutex_t *)step->object)->__data.__owner;
    case OP_WAKE:
        return step->other && thread_of(worker)->woken
                   ? ((const pthread_mutex_t *)step->other)->__data.__owner
                   : 0;
    case OP_READ_LOCK:
    case OP_WRITE_LOCK:
        return ((const pthread_rwlock_t *)step->object)->__data.__cur_writer;
    case OP_JOIN:
        return (int32_t)(plan.model.process_id + (step->object - WORKER_OBJECT));
    default:
        return 0;
    }
}

static void before_snapshot(void) {
    thread_boot();
    glib_prepare();
    streams_prepare();
    finalizers_prepare();
}

static void after_fork(void) {
    descriptors_rewind();
    traps_rearm();
}

static void after_run(enum ending ending) {
    if (UNLIKELY(ending == ENDING_FAILED))
        streams_salvage();
    descriptors_undo();
}

const struct host host = {attend, outside_listen, holder, before_snapshot, after_fork, after_run};
