#include "runtime/posix/thread/adopted.h"

#include "runtime/machine/tls.h"
#include "runtime/posix/sync/futex.h"
#include "runtime/posix/thread/thread.h"

#include <sched.h>
#include <string.h>

static gregset_t starting_registers[MAX_SEATS];

static void enter(void) {
    order_acquire(worker_object(engine.current));
    worker_begin();
    context_resume(starting_registers[worker_seat(engine.current)]);
}

long adopted_start(struct call *call) {
    long flags = call->a;
    struct fiber_request request = {.thread_pointer =
                                        flags & CLONE_SETTLS ? (uintptr_t)call->e : tls_current()};
    engine_step(OP_CREATE, WORKER_OBJECT + engine.created, call->site);
    struct worker *worker = worker_create(&request, enter, call->site, false);
    if (!worker)
        return -EAGAIN;
    thread_enlist(worker, THREAD_DETACHED);
    call_child_registers(call, starting_registers[worker_seat(worker)]);
    if (flags & CLONE_PARENT_SETTID)
        *(int32_t *)call->c = worker->id;
    if (flags & CLONE_CHILD_SETTID)
        *(int32_t *)call->d = worker->id;
    if (flags & CLONE_CHILD_CLEARTID)
        thread_traits(worker)->exit_word = (uint32_t *)call->d;
    long id = worker->id;
    engine_resume(worker_object(worker), call->site);
    return id;
}

long adopted_exit(struct call *call) {
    uint32_t *word = thread_traits(engine.current)->exit_word;
    if (engine.live_count == 1)
        run_exit((int)call->a);
    if (word) {
        *word = 0;
        futex_wake_all(word);
    }
    thread_finish();
}
