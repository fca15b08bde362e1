// The life of a thread: create, exit, join and detach.
#include "runtime/posix/thread/thread.h"

#include "runtime/machine/libc.h"
#include "runtime/machine/snapshot.h"
#include "runtime/posix/process/exit.h"
#include "runtime/posix/signal/signals.h"
#include "runtime/posix/sync/mutex.h"
#include "runtime/posix/system/time.h"
#include "runtime/posix/thread/attributes.h"
#include "runtime/posix/thread/cancel.h"
#include "runtime/posix/thread/keys.h"
#include "runtime/trial/marks.h"

struct thread threads[MAX_SEATS];

static struct thread_traits traits[MAX_SEATS];

void thread_boot(void) {
    snapshot_keep(&threads[0], sizeof threads[0]);
    snapshot_keep(&traits[0], sizeof traits[0]);
}

struct thread_traits *thread_traits(const struct worker *worker) {
    struct thread *thread = thread_of(worker);
    if (!thread->traits) {
        thread->traits = &traits[worker_seat(worker)];
        *thread->traits = (struct thread_traits){.guard_bytes = PAGE_BYTES};
    }
    return thread->traits;
}

static struct worker *find_any(pthread_t handle) {
    uint64_t seat = (handle - LAYOUT_STACKS) / LAYOUT_SEAT_BYTES;
    if (LIKELY(seat < engine.seats_used && workers[seat].fiber.thread_pointer == handle))
        return &workers[seat];
    // glibc built this control block, and may have used it for threads that have finished.
    FOR_EACH_SEAT (live, &engine_sets.live)
        if (workers[live].fiber.thread_pointer == handle)
            return &workers[live];
    return workers[0].fiber.thread_pointer == handle ? workers : NULL;
}

struct worker *thread_find(pthread_t handle) {
    struct worker *worker = find_any(handle);
    return worker && thread_of(worker)->state != THREAD_JOINED ? worker : NULL;
}

// The last thread to end calls exit. That is main, unless main ends here, after which all ends are
// rivals. A worker of the library's can be neither joined nor cancelled.
static NOINLINE void take_last_step(const struct worker *self) {
    if (!thread_of(self)->is_spawned) {
        engine_step(OP_END, worker_object(self), self->step.site);
        engine_let_go(worker_object(self));
    }
    if (self == workers)
        engine_touch(0, ACCESS_ALL);
    thread_note_rest();
}

void thread_finish(void) {
    struct worker *self = engine.current;
    struct thread *thread = thread_of(self);
    if (UNLIKELY(thread->robust || thread->traits))
        mutex_abandon_all();
    if (UNLIKELY(engine.fine_steps))
        take_last_step(self);
    if (UNLIKELY(engine.live_count == engine.idle_count + 1))
        exit_process(0, self->step.site);
    thread->finished = true;
    order_release(worker_object(self));
    if (thread->state == THREAD_AWAITED)
        queue_open(queue_of(worker_object(self)));
    else if (thread->state == THREAD_DETACHED)
        worker_release(self);
    signals_leave_thread();
    worker_finish();
}

static _Noreturn void wind_up(UNUSED void *unused) {
    thread_self()->cancel_disabled = true;
    keys_run_destructors(engine.current != workers);
    if (UNLIKELY(thread_self()->at_end))
        thread_self()->at_end();
    thread_finish();
}

// pthread_exit unwinds to the outermost cleanup handler, which is this one.
static void run_routine(struct thread *thread) {
    pthread_cleanup_push(wind_up, NULL);
    thread->value = thread->routine(thread->value);
    wind_up(NULL);
    pthread_cleanup_pop(false);
}

static void enter(void) {
    order_acquire(worker_object(engine.current));
    worker_begin();
    run_routine(thread_self());
}

void thread_run_main(void *(*routine)(void *)) {
    threads[0].routine = routine;
    run_routine(&threads[0]);
}

void thread_enlist(struct worker *worker, enum thread_state state) {
    const struct thread *parent = thread_self();
    *thread_of(worker) = (struct thread){.state = state, .mask = parent->mask};
    if (UNLIKELY(parent->traits))
        attributes_inherit(worker);
    order_release(worker_object(worker));
}

struct worker *thread_spawn(void *(*routine)(void *), uintptr_t code, bool continues) {
    struct fiber_request request = {0};
    attributes_request(NULL, &request);
    struct worker *worker = worker_create(&request, enter, code, continues);
    if (LIKELY(worker)) {
        thread_enlist(worker, THREAD_DETACHED);
        thread_of(worker)->is_spawned = true;
        thread_of(worker)->routine = routine;
    }
    return worker;
}

static void *skip_routine(UNUSED void *argument) {
    return NULL;
}

int thread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
                  void *argument, uintptr_t site) {
    engine_commence();
    struct fiber_request request = {0};
    attributes_request(attributes, &request);
    if (engine_has_company())
        engine_step(OP_CREATE, WORKER_OBJECT + engine.created, site);
    struct worker *worker = worker_create(&request, enter, (uintptr_t)routine, false);
    if (UNLIKELY(!worker))
        return EAGAIN;
    *handle = worker->fiber.thread_pointer;
    thread_enlist(worker, THREAD_JOINABLE);
    thread_of(worker)->routine =
        marks_are_kept() && marks_remove_thread(worker) ? skip_routine : routine;
    thread_of(worker)->value = argument;
    if (attributes)
        attributes_apply(attributes, worker);
    engine_resume(worker_object(worker), site);
    return 0;
}

void thread_exit(void *result) {
    struct thread *thread = thread_self();
    thread->value = result;
    thread->cancel_disabled = true;
    REAL(pthread_exit)(result);
    __builtin_unreachable();
}

static int await_end(struct worker *worker, uint64_t deadline, uintptr_t site) {
    struct thread *thread = thread_of(worker);
    for (enum wake wake = WAKE_INTERRUPT; wake == WAKE_INTERRUPT;) {
        thread->state = THREAD_JOINABLE; // as it stays if this thread is cancelled
        cancel_test();
        thread->state = THREAD_AWAITED;
        engine_announce(OP_JOIN, worker_object(worker), site);
        wake = queue_wait(queue_of(worker_object(worker)), thread->finished, deadline);
    }
    thread->state = thread->finished ? THREAD_JOINED : THREAD_JOINABLE;
    return thread->finished ? 0 : ETIMEDOUT;
}

int thread_join(pthread_t handle, void **result, uint64_t deadline, uintptr_t site) {
    struct worker *worker = find_any(handle);
    if (UNLIKELY(!worker))
        return ESRCH;
    if (UNLIKELY(worker == engine.current))
        return EDEADLK;
    struct thread *thread = thread_of(worker);
    if (UNLIKELY(thread->state == THREAD_DETACHED))
        return EINVAL;
    if (UNLIKELY(thread->state != THREAD_JOINABLE))
        run_fail(FAILURE_MISUSE, "a thread is joined twice");
    int error = await_end(worker, deadline, site);
    if (UNLIKELY(error))
        return error;
    order_acquire(worker_object(worker));
    if (result)
        *result = thread->value;
    worker_release(worker);
    return 0;
}

int thread_detach(pthread_t handle, uintptr_t site) {
    struct worker *worker = thread_find(handle);
    if (!worker)
        return ESRCH;
    engine_step(OP_DETACH, worker_object(worker), site);
    struct thread *thread = thread_of(worker);
    if (thread->state != THREAD_JOINABLE)
        return thread->state == THREAD_AWAITED ? 0 : EINVAL; // as glibc, which lets the join win
    thread->state = THREAD_DETACHED;
    if (thread->finished)
        worker_release(worker);
    return 0;
}

EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument) {
    return thread_create(handle, attributes, routine, argument, CALLER);
}

EXPORT void pthread_exit(void *result) {
    thread_exit(result);
}

EXPORT int pthread_detach(pthread_t handle) {
    return thread_detach(handle, CALLER);
}

EXPORT int pthread_join(pthread_t handle, void **result) {
    return thread_join(handle, result, NEVER, CALLER);
}

EXPORT int pthread_tryjoin_np(pthread_t handle, void **result) {
    int error = thread_join(handle, result, 0, CALLER);
    return error == ETIMEDOUT ? EBUSY : error;
}

static int join_by(pthread_t handle, void **result, clockid_t clock, const struct timespec *time,
                   uintptr_t site) {
    if (time && !time_is_deadline(clock, time))
        return EINVAL;
    return thread_join(handle, result, time_deadline(clock, time), site);
}

EXPORT int pthread_timedjoin_np(pthread_t handle, void **result, const struct timespec *time) {
    return join_by(handle, result, CLOCK_REALTIME, time, CALLER);
}

EXPORT int pthread_clockjoin_np(pthread_t handle, void **result, clockid_t clock,
                                const struct timespec *time) {
    return join_by(handle, result, clock, time, CALLER);
}
