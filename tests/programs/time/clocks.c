// expect: pass
#include "../cases.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <sys/timerfd.h>

static volatile sig_atomic_t rings;

static void on_ring(int number) {
    rings += number > 0;
}

static void catch_rings(void) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_ring}, NULL);
}

CASE(alarm_interrupts_sleep) {
    catch_rings();
    alarm(100);
    assert(alarm(10) == 100);
    unsigned left = sleep(3600);
    assert(rings == 1 && left >= 3589 && left <= 3590);
}

// expect: crash
// output: SIGALRM
CASE(alarm_ends_a_hang) {
    alarm(30);
    pause();
}

// same: --reset fork
CASE(interval_timer) {
    catch_rings();
    double start = seconds_now();
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500000}, {0, 500000}}, NULL);
    while (rings < 4)
        pause();
    assert(seconds_now() - start >= 2 && seconds_now() - start < 3);
}

// options: -n 3
CASE(alarm_ends_a_loop_with_no_call) {
    catch_rings();
    alarm(5);
    while (!rings)
        continue;
}

// options: -n 3
CASE(alarm_ends_a_counting_loop) {
    catch_rings();
    alarm(1);
    for (volatile long count = 0; !rings;)
        count++;
}

CASE(overruns) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGRTMIN);
    sigprocmask(SIG_BLOCK, &set, NULL);
    timer_t timer;
    timer_create(CLOCK_REALTIME, &(struct sigevent){.sigev_signo = SIGRTMIN}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{1, 0}, {1, 0}}, NULL);
    usleep(3500000);
    assert(sigwaitinfo(&set, NULL) == SIGRTMIN && timer_getoverrun(timer) == 2);
}

static void *await_ticks(void *timer) {
    uint64_t total = 0;
    for (uint64_t ticks; total < 3; total += ticks)
        assert(read(*(int *)timer, &ticks, sizeof ticks) == sizeof ticks);
    return NULL;
}

// same: --reset fork
CASE(timer_descriptor) {
    int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    pthread_t thread = spawn(await_ticks, &timer);
    double start = seconds_now();
    timerfd_settime(timer, 0, &(struct itimerspec){{1, 0}, {1, 0}}, NULL);
    join(thread);
    assert(seconds_now() - start >= 3);
    timerfd_settime(timer, 0, &(struct itimerspec){0}, NULL);
    assert(poll(&(struct pollfd){timer, POLLIN, 0}, 1, 2000) == 0);
}

static void *check_own_time(void *unused) {
    assert(from_now(CLOCK_THREAD_CPUTIME_ID, 0).tv_sec == 0);
    return unused;
}

// options: -n 5
CASE(processor_time) {
    sleep(10);
    assert(clock() < CLOCKS_PER_SEC);
    while (clock() / CLOCKS_PER_SEC < 2)
        continue;
    join(spawn(check_own_time, NULL));
}

// options: -n 5
CASE(profiling_timer_rests_during_sleep) {
    signal(SIGPROF, on_ring);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 100000}}, NULL);
    assert(sleep(10) == 0 && !rings);
    while (!rings)
        continue;
}

static atomic_int done;

static void *finish(void *unused) {
    usleep(1000);
    done = 1;
    return unused;
}

// expect: assertion
CASE(short_sleep_is_no_synchronisation) {
    spawn(finish, NULL);
    usleep(100000);
    assert(done);
}

CASE(long_sleep_is_a_guard) {
    spawn(finish, NULL);
    sleep(2);
    assert(done);
}

static void *finish_by_timer(void *unused) {
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {0, 50000000}}, NULL);
    read(timer, &(uint64_t){0}, sizeof(uint64_t));
    assert(done);
    return unused;
}

// expect: assertion
CASE(short_timer_is_no_synchronisation) {
    pthread_t thread = spawn(finish_by_timer, NULL);
    sched_yield();
    done = 1;
    join(thread);
}

// options: -n 20
CASE(watching_the_clock) {
    for (time_t end = time(NULL) + 5; time(NULL) < end;)
        continue;
}

// options: -n 3
CASE(watching_the_clock_while_counting) {
    volatile long count = 0;
    for (double end = seconds_now() + 1; seconds_now() < end;)
        count++;
}

// options: -n 3
CASE(watching_the_cycle_counter) {
    for (uint64_t end = __builtin_ia32_rdtsc() + 100000000; __builtin_ia32_rdtsc() < end;)
        sched_yield();
}
