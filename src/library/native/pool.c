#include "library/native/pool.h"

#include "library/native/clock.h"

#include <sched.h>
#include <stdatomic.h>

enum { STALL_NANOSECONDS = 1000000 }; // for which the queue may stand still

static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_work, is_settled;
    struct job *_Atomic first, **last;
    uint64_t taken; // jobs, ever
    size_t busy;

    size_t cores, limit;
    size_t active;   // threads that are neither asleep here nor blocked in the library
    size_t spinning; // those of them that look for a job
    size_t asleep, wakeups;

    struct alarm check; // for a stall
    bool is_checking;
    uint64_t taken_before;
} pool = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
          .has_work = PTHREAD_COND_INITIALIZER,
          .is_settled = PTHREAD_COND_INITIALIZER};

static void *serve(void *unused);

static void check_for_stall(struct alarm *alarm);

static void set_check(void) {
    pool.taken_before = pool.taken;
    pool.check.ring = check_for_stall;
    clock_set_alarm(&pool.check, clock_after(STALL_NANOSECONDS));
}

// Sees to it that the queue will move. This and the other static functions need the lock.
static void staff(void) {
    if (!pool.first || pool.spinning)
        return;
    if (!pool.cores) {
        cpu_set_t cores;
        pool.limit = pool.cores =
            sched_getaffinity(0, sizeof cores, &cores) ? 1 : CPU_COUNT(&cores);
    }
    if (!pool.is_checking) {
        pool.is_checking = true;
        set_check();
    }
    if (pool.active >= pool.limit)
        return;
    pool.active++;
    if (pool.asleep > pool.wakeups) {
        pool.wakeups++;
        pthread_cond_signal(&pool.has_work);
    } else {
        start_thread(serve);
    }
}

static void check_for_stall(UNUSED struct alarm *alarm) {
    pthread_mutex_lock(&pool.lock);
    pool.is_checking = false;
    if (pool.first && pool.taken == pool.taken_before && pool.active >= pool.limit)
        pool.limit = pool.active + 1;
    staff();
    pthread_mutex_unlock(&pool.lock);
}

static void spin_for_job(void) {
    pool.spinning++;
    pthread_mutex_unlock(&pool.lock);
    for (int i = 0; i < CLOCK_SPINS && !atomic_load_explicit(&pool.first, memory_order_relaxed);
         i++)
        __builtin_ia32_pause();
    pthread_mutex_lock(&pool.lock);
    pool.spinning--;
}

// False if the thread is not needed.
static bool sleep_for_job(void) {
    pool.active--;
    pool.asleep++;
    uint64_t deadline = clock_after(CLOCK_LINGER);
    while (!pool.wakeups && clock_wait(&pool.has_work, &pool.lock, deadline))
        continue;
    pool.asleep--;
    if (!pool.wakeups) {
        pool.limit -= pool.limit > pool.cores;
        return false;
    }
    pool.wakeups--;
    return true;
}

static struct job *take_job(void) {
    while (!pool.first) {
        if (!pool.spinning && pool.busy && pool.cores > 1)
            spin_for_job();
        if (!pool.first && !sleep_for_job())
            return NULL;
    }
    struct job *job = pool.first;
    atomic_store_explicit(&pool.first, job->next, memory_order_relaxed);
    pool.taken++;
    staff();
    return job;
}

static void rest(void) {
    if (--pool.busy == 0)
        pthread_cond_broadcast(&pool.is_settled);
}

static void *serve(void *unused) {
    pthread_mutex_lock(&pool.lock);
    for (struct job *job; (job = take_job());) {
        pthread_mutex_unlock(&pool.lock);
        bool is_busy = job->run(job);
        pthread_mutex_lock(&pool.lock);
        if (!is_busy)
            rest();
    }
    pthread_mutex_unlock(&pool.lock);
    return unused;
}

void pool_submit(struct job *job, bool rouses) {
    job->next = NULL;
    pthread_mutex_lock(&pool.lock);
    if (pool.first)
        *pool.last = job;
    else
        atomic_store_explicit(&pool.first, job, memory_order_relaxed);
    pool.last = &job->next;
    pool.busy += rouses;
    staff();
    pthread_mutex_unlock(&pool.lock);
}

void pool_block(bool rests) {
    pthread_mutex_lock(&pool.lock);
    pool.active--;
    if (rests)
        rest();
    staff();
    pthread_mutex_unlock(&pool.lock);
}

static void increment(size_t *count) {
    pthread_mutex_lock(&pool.lock);
    ++*count;
    pthread_mutex_unlock(&pool.lock);
}

void pool_unblock(void) {
    increment(&pool.active);
}

void pool_rouse(void) {
    increment(&pool.busy);
}

void pool_settle(void) {
    pthread_mutex_lock(&pool.lock);
    while (pool.busy)
        pthread_cond_wait(&pool.is_settled, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}
