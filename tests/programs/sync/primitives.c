// expect: pass
// same: --reset fork
#include "../cases.h"

#include <limits.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static int count;

static void increment_slowly(void) {
    int seen = count;
    sched_yield();
    count = seen + 1;
}

static void make_mutex(int (*set)(pthread_mutexattr_t *, int), int value) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    assert(set(&attributes, value) == 0 && pthread_mutex_init(&mutex, &attributes) == 0);
}

static void *die_holding(void *unused) {
    assert(pthread_mutex_lock(&mutex) == 0);
    count = 1;
    pthread_cond_signal(&condition);
    return unused;
}

CASE(robust_mutex_recovers) {
    make_mutex(pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_lock(&mutex);
    pthread_t thread = spawn(die_holding, NULL);
    int error = 0;
    while (!count)
        error = pthread_cond_wait(&condition, &mutex);
    assert(error == EOWNERDEAD && pthread_mutex_consistent(&mutex) == 0);
    assert(pthread_mutex_unlock(&mutex) == 0 && pthread_mutex_trylock(&mutex) == 0);
    join(thread);
}

CASE(robust_mutex_is_lost) {
    make_mutex(pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
    join(spawn(die_holding, NULL));
    assert(pthread_mutex_lock(&mutex) == EOWNERDEAD);
    pthread_mutex_unlock(&mutex);
    assert(pthread_mutex_lock(&mutex) == ENOTRECOVERABLE);
}

CASE(shared_robust_mutex_recovers) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&mutex, &attributes);
    join(spawn(die_holding, NULL));
    assert(pthread_mutex_lock(&mutex) == EOWNERDEAD && pthread_mutex_consistent(&mutex) == 0);
    assert(pthread_mutex_unlock(&mutex) == 0);
}

static void *increment_locked(void *unused) {
    assert(pthread_mutex_lock(&mutex) == 0);
    increment_slowly();
    assert(pthread_mutex_unlock(&mutex) == 0);
    return unused;
}

CASE(priority_inheriting_mutex) {
    make_mutex(pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT);
    run_pair(increment_locked);
    assert(count == 2);
}

static void *time_out_everywhere(void *unused) {
    double start = seconds_now();
    struct timespec limit = from_now(CLOCK_MONOTONIC, 2);
    assert(pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &limit) == ETIMEDOUT);
    limit = from_now(CLOCK_REALTIME, 2);
    assert(pthread_rwlock_timedrdlock(&rwlock, &limit) == ETIMEDOUT);
    assert(pthread_rwlock_trywrlock(&rwlock) == EBUSY && seconds_now() - start >= 4);
    limit.tv_nsec = -1;
    assert(pthread_mutex_timedlock(&mutex, &limit) == EINVAL);
    return unused;
}

CASE(timed_locks) {
    pthread_mutex_lock(&mutex);
    pthread_rwlock_wrlock(&rwlock);
    assert(pthread_rwlock_rdlock(&rwlock) == EDEADLK);
    join(spawn(time_out_everywhere, NULL));
}

static void *read_twice(void *unused) {
    pthread_rwlock_rdlock(&rwlock);
    int seen = count;
    pthread_rwlock_rdlock(&rwlock);
    assert(count == seen);
    pthread_rwlock_unlock(&rwlock);
    pthread_rwlock_unlock(&rwlock);
    return unused;
}

static void read_against_writer(void) {
    pthread_t reader = spawn(read_twice, NULL);
    pthread_rwlock_wrlock(&rwlock);
    increment_slowly();
    pthread_rwlock_unlock(&rwlock);
    join(reader);
}

CASE(recursive_read_lock) {
    read_against_writer();
}

// expect: deadlock
CASE(recursive_read_lock_behind_preferred_writer) {
    rwlock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    read_against_writer();
}

// expect: deadlock
CASE(relock_plain_mutex) {
    pthread_mutex_lock(&mutex);
    pthread_mutex_lock(&mutex);
}

static pthread_barrier_t barrier;
static atomic_int serial, arrivals;

static void *pass_rounds(void *unused) {
    for (int round = 1; round <= 3; round++) {
        arrivals++;
        serial += pthread_barrier_wait(&barrier) != 0;
        assert(arrivals >= 2 * round);
    }
    return unused;
}

CASE(barrier_rounds) {
    pthread_barrier_init(&barrier, NULL, 2);
    run_pair(pass_rounds);
    assert(serial == 3 && pthread_barrier_destroy(&barrier) == 0);
}

static pthread_spinlock_t spinlock;

static void *increment_spinning(void *tries) {
    while (tries ? pthread_spin_trylock(&spinlock) : pthread_spin_lock(&spinlock))
        continue;
    increment_slowly();
    pthread_spin_unlock(&spinlock);
    return NULL;
}

CASE(spin_locks) {
    pthread_spin_init(&spinlock, 0);
    run_pair(increment_spinning);
    assert(count == 2);
}

static pthread_once_t once = PTHREAD_ONCE_INIT;

static void initialise_or_exit(void) {
    increment_slowly();
    if (count == 1)
        pthread_exit(NULL);
}

static void *initialise(void *unused) {
    pthread_once(&once, initialise_or_exit);
    assert(count == 2);
    return unused;
}

CASE(once_is_retried_after_exit) {
    run_pair(initialise);
    assert(count == 2);
}

static void *increment_in_stream(void *unused) {
    flockfile(stdout);
    increment_slowly();
    puts("locked");
    funlockfile(stdout);
    return unused;
}

CASE(stream_lock) {
    run_pair(increment_in_stream);
    assert(count == 2);
}

static atomic_int first_word, second_word;

static void *await_word(void *unused) {
    while (!first_word)
        syscall(SYS_futex, &first_word, FUTEX_WAIT_PRIVATE, 0, NULL);
    return unused;
}

CASE(futex_requeue) {
    pthread_t first = spawn(await_word, NULL), second = spawn(await_word, NULL);
    first_word = 1;
    assert(syscall(SYS_futex, &first_word, FUTEX_CMP_REQUEUE_PRIVATE, 1, INT_MAX, &second_word,
                   1) >= 0);
    syscall(SYS_futex, &second_word, FUTEX_WAKE_PRIVATE, INT_MAX);
    join(first);
    join(second);
}

// expect: deadlock
CASE(futex_wakes_too_few) {
    pthread_t first = spawn(await_word, NULL), second = spawn(await_word, NULL);
    first_word = 1;
    syscall(SYS_futex, &first_word, FUTEX_WAKE_PRIVATE, 1);
    join(first);
    join(second);
}

static void *post(void *semaphore) {
    sem_post(semaphore);
    return NULL;
}

CASE(semaphore_is_freed_by_its_waiter) {
    sem_t *semaphore = malloc(sizeof *semaphore);
    sem_init(semaphore, 0, 0);
    assert(sem_trywait(semaphore) == -1 && errno == EAGAIN);
    pthread_t thread = spawn(post, semaphore);
    struct timespec limit = from_now(CLOCK_MONOTONIC, 5);
    assert(sem_clockwait(semaphore, CLOCK_MONOTONIC, &limit) == 0);
    sem_destroy(semaphore);
    free(semaphore);
    join(thread);
}
