// expect: misuse
// Uses that POSIX leaves undefined.
#include "../cases.h"

#include <semaphore.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t barrier;
static pthread_spinlock_t spinlock;
static sem_t semaphore;

static void *idle(void *unused) {
    return unused;
}

static void *lock_briefly(void *unused) {
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    return unused;
}

// output: a mutex is (destroyed|used after)
CASE(destroy_mutex_in_use) {
    pthread_t thread = spawn(lock_briefly, NULL);
    pthread_mutex_destroy(&mutex);
    join(thread);
}

static void *unlock(void *unused) {
    pthread_mutex_unlock(&mutex);
    return unused;
}

// output: unlocked by a thread that does not hold it
CASE(unlock_anothers_mutex) {
    pthread_mutex_lock(&mutex);
    join(spawn(unlock, NULL));
}

// output: not locked
CASE(wait_without_mutex) {
    pthread_cond_wait(&condition, &mutex);
}

static void *await_condition(void *own) {
    pthread_mutex_lock(own);
    for (;;)
        pthread_cond_wait(&condition, own);
}

// output: a condition variable is destroyed
CASE(destroy_awaited_condition) {
    spawn(await_condition, &mutex);
    sleep(2);
    pthread_cond_destroy(&condition);
}

// output: two different mutexes
CASE(wait_with_two_mutexes) {
    static pthread_mutex_t other = PTHREAD_MUTEX_INITIALIZER;
    spawn(await_condition, &mutex);
    spawn(await_condition, &other);
    sleep(2);
}

// output: joined twice
CASE(join_twice) {
    pthread_t thread = spawn(idle, NULL);
    join(thread);
    pthread_join(thread, NULL);
}

// output: read-write lock is unlocked
CASE(unlock_free_rwlock) {
    pthread_rwlock_unlock(&rwlock);
}

// output: read-write lock is destroyed
CASE(destroy_held_rwlock) {
    pthread_rwlock_rdlock(&rwlock);
    pthread_rwlock_destroy(&rwlock);
}

static void *arrive(void *unused) {
    pthread_barrier_wait(&barrier);
    return unused;
}

// output: a barrier is destroyed
CASE(destroy_awaited_barrier) {
    pthread_barrier_init(&barrier, NULL, 2);
    spawn(arrive, NULL);
    pthread_barrier_destroy(&barrier);
}

static void *take(void *unused) {
    sem_wait(&semaphore);
    return unused;
}

// output: a semaphore is destroyed
CASE(destroy_awaited_semaphore) {
    sem_init(&semaphore, 0, 0);
    spawn(take, NULL);
    sem_destroy(&semaphore);
}

// output: a spin lock is destroyed
CASE(destroy_held_spinlock) {
    pthread_spin_init(&spinlock, 0);
    pthread_spin_lock(&spinlock);
    pthread_spin_destroy(&spinlock);
}
