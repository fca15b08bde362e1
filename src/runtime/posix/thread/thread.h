// A worker as POSIX sees it.
#pragma once

#include "runtime/engine/order.h"
#include "runtime/engine/queue.h"
#include "runtime/engine/run.h"
#include "runtime/machine/kernel.h"

#include <errno.h>
#include <pthread.h>

enum thread_state { THREAD_JOINABLE, THREAD_DETACHED, THREAD_AWAITED, THREAD_JOINED };

// What signal handlers have done to a wait.
enum disturbance { UNDISTURBED, DISTURBED_RESTART, DISTURBED };

struct thread {
    void *(*routine)(void *);
    void *value; // the argument, and later the result
    enum thread_state state;
    enum disturbance disturbance;
    bool finished;
    bool is_spawned; // by thread_spawn
    bool cancel_pending, cancel_disabled, cancel_async;
    uint8_t outputs;              // counts its writes to standard output and error
    bool woken;                   // from a condition or a futex
    uint32_t futex_bits;          // of its futex wait
    pthread_mutex_t *relock;      // the mutex in whose queue a signal puts it
    pthread_mutex_t *robust;      // the latest robust mutex that it holds
    uintptr_t raw_call_site;      // while it is in call_dispatch_raw
    signal_set mask;              // the signals that it blocks
    signal_set awaited;           // and those that it accepts in sigwait
    struct thread_traits *traits; // see thread_traits
    void (*at_end)(void);         // if set, it runs after the destructors
};

// What few programs set or ask for.
struct thread_traits {
    char name[16];
    int policy, priority;
    uint64_t clock_origin; // the process's processor time when this thread's was first read
    uint64_t affinity;     // the first CPUs that it may use, or 0 for all
    size_t guard_bytes;
    stack_t signal_stack;
    void *shared_robust; // the head of glibc's list of the shared robust mutexes that it holds
    uint32_t *exit_word; // cleared and woken at its end, if glibc started it
};

extern HIDDEN struct thread threads[MAX_SEATS];

INLINE struct thread *thread_of(const struct worker *worker) {
    return &threads[worker_seat(worker)];
}

INLINE struct thread *thread_self(void) {
    return thread_of(engine.current);
}

struct thread_traits *thread_traits(const struct worker *worker);

// The worker behind a handle, or NULL if there is none or it has been joined.
struct worker *thread_find(pthread_t handle);

void thread_boot(void);

// Calls `routine` as the body of the main thread.
void thread_run_main(void *(*routine)(void *));

// Makes a thread of a new worker, with what it inherits from the running one.
void thread_enlist(struct worker *worker, enum thread_state state);

// A detached thread with default attributes, made with no step; NULL if there is no room. The
// caller may set its `value`. The other arguments are those of worker_create.
struct worker *thread_spawn(void *(*routine)(void *), uintptr_t code, bool continues);

// The running thread has nothing more to do, which ends the process if it is the last.
INLINE void thread_note_rest(void) {
    if (UNLIKELY(threads[0].finished))
        engine_touch(worker_object(workers), ACCESS_WRITE);
}

// Ends the running thread, whose destructors have run.
_Noreturn void thread_finish(void);

// These return an error number.
int thread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
                  void *argument, uintptr_t site);
int thread_join(pthread_t handle, void **result, uint64_t deadline, uintptr_t site);
int thread_detach(pthread_t handle, uintptr_t site);

_Noreturn void thread_exit(void *result);
