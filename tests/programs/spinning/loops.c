// expect: pass
// options: -n 30 --no-shrink
#include "../cases.h"

#include <stdatomic.h>

static atomic_int flag, turn;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, other = PTHREAD_MUTEX_INITIALIZER;

static void *raise_flag(void *delay) {
    sleep((unsigned)(uintptr_t)delay);
    pthread_mutex_lock(&mutex);
    flag = 1;
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static void *const AT_ONCE = (void *)0, *const IN_A_MINUTE = (void *)60;

// same: --reset fork
CASE(yielding) {
    spawn(raise_flag, IN_A_MINUTE);
    while (!flag)
        sched_yield();
}

// same: --reset fork
CASE(locking) {
    spawn(raise_flag, IN_A_MINUTE);
    for (int seen = 0; !seen;) {
        pthread_mutex_lock(&mutex);
        seen = flag;
        pthread_mutex_unlock(&mutex);
    }
}

// options: -n 5
// output: the clock was moved on
CASE(locking_and_counting) {
    spawn(raise_flag, IN_A_MINUTE);
    for (volatile long spins = 0; !flag; spins++) {
        pthread_mutex_lock(&other);
        pthread_mutex_unlock(&other);
    }
}

// output: preempted by the watchdog
CASE(no_call) {
    spawn(raise_flag, AT_ONCE);
    while (!flag)
        __builtin_ia32_pause();
}

// options: -n 5
CASE(no_call_for_a_minute) {
    spawn(raise_flag, IN_A_MINUTE);
    while (!flag)
        continue;
}

// options: -n 10
CASE(no_call_and_counting) {
    spawn(raise_flag, AT_ONCE);
    for (volatile long spins = 0; !flag;)
        spins++;
}

// options: -n 5
CASE(no_call_with_backoff) {
    spawn(raise_flag, AT_ONCE);
    for (int pauses = 1; !flag; pauses = pauses < 1024 ? 2 * pauses : pauses)
        for (int i = 0; i < pauses; i++)
            __builtin_ia32_pause();
}

// options: -n 5
CASE(no_step_but_allocation) {
    spawn(raise_flag, AT_ONCE);
    while (!flag) {
        void *volatile block = malloc(100);
        free(block);
    }
}

// options: -n 5
CASE(no_step_but_system_calls) {
    spawn(raise_flag, AT_ONCE);
    while (!flag)
        getuid();
}

// options: -n 5
CASE(no_step_but_output) {
    spawn(raise_flag, AT_ONCE);
    while (!flag)
        write(1, ".", 1);
}

// options: -n 5
CASE(polling_a_file) {
    spawn(raise_flag, IN_A_MINUTE);
    while (access("/no/such/file", F_OK) != 0 && !flag)
        usleep(100000);
}

static void *take_turns(void *second) {
    for (int mine = second != NULL; mine < 20; mine += 2) {
        while (turn != mine)
            continue;
        turn++;
    }
    return NULL;
}

// options: -n 5
CASE(taking_turns) {
    run_pair(take_turns);
}

// expect: assertion
CASE(a_failure_behind_a_loop) {
    spawn(raise_flag, AT_ONCE);
    while (!flag)
        continue;
    assert(pthread_mutex_trylock(&mutex) == 0);
}

static void *back_off(void *reversed) {
    pthread_mutex_t *first = reversed ? &other : &mutex, *second = reversed ? &mutex : &other;
    for (pthread_mutex_lock(first); pthread_mutex_trylock(second); pthread_mutex_lock(first))
        pthread_mutex_unlock(first);
    pthread_mutex_unlock(second);
    pthread_mutex_unlock(first);
    return NULL;
}

// options: -n 500
CASE(backing_off_is_no_livelock) {
    run_pair(back_off);
}

CASE(a_long_loop_is_no_livelock) {
    for (int i = 0; i < 50000; i++)
        sched_yield();
}

static void *await_flag(void *sleeps) {
    while (!flag)
        sleeps ? usleep(1000) : sched_yield();
    return NULL;
}

// expect: livelock
CASE(polling_for_ever) {
    run_pair(await_flag);
}

static void *count_down(void *unused) {
    while (++turn < 4)
        sleep(100);
    flag = 1;
    return unused;
}

CASE(a_slow_countdown_is_no_livelock) {
    spawn(count_down, NULL);
    await_flag(NULL);
}

static _Thread_local int own_rounds;

static __attribute__((noinline)) int has_rounds_left(void) {
    return ++own_rounds < 100000;
}

static void *count_in_own_storage(void *unused) {
    while (has_rounds_left())
        sched_yield();
    return unused;
}

// options: -n 3
CASE(a_thread_local_count_is_no_livelock) {
    join(spawn(count_in_own_storage, NULL));
}

// expect: livelock
CASE(no_call_for_ever) {
    while (!flag)
        continue;
}

static void *await_signal(void *unused) {
    static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    while (!flag)
        pthread_cond_wait(&condition, &mutex);
    return unused;
}

// expect: livelock
CASE(spinning_beside_a_blocked_thread) {
    spawn(await_signal, NULL);
    await_flag(NULL);
}
