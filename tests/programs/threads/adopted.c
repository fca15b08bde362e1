// expect: pass
// options: -n 50
// same: --reset fork
// Threads that glibc starts for itself.
#include "../cases.h"

#include <aio.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>

static sem_t notified;
static int count;

static void notify(union sigval value) {
    assert(gettid() != getpid());
    sem_post(value.sival_ptr);
}

static struct sigevent on_thread(void (*function)(union sigval)) {
    sem_init(&notified, 0, 0);
    return (struct sigevent){.sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = function,
                             .sigev_value.sival_ptr = &notified};
}

// same: --backend threads
CASE(timer_thread) {
    struct sigevent event = on_thread(notify);
    timer_t timer;
    assert(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){{2, 0}, {2, 0}}, NULL);
    for (int i = 0; i < 3; i++)
        sem_wait(&notified);
    assert(timer_delete(timer) == 0);
}

static void increment(union sigval value) {
    int seen = count;
    sched_yield();
    count = seen + 1;
    notify(value);
}

// expect: assertion
// options: -n 5000
CASE(timer_threads_race) {
    struct sigevent event = on_thread(increment);
    for (int i = 0; i < 2; i++) {
        timer_t timer;
        timer_create(CLOCK_MONOTONIC, &event, &timer);
        timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000}}, NULL);
    }
    sem_wait(&notified);
    sem_wait(&notified);
    assert(count == 2);
}

CASE(asynchronous_io) {
    int ends[2];
    char byte = 0;
    pipe(ends);
    struct aiocb reading = {.aio_fildes = ends[0], .aio_buf = &byte, .aio_nbytes = 1};
    struct aiocb writing = {.aio_fildes = ends[1], .aio_buf = "x", .aio_nbytes = 1};
    writing.aio_sigevent = on_thread(notify);
    assert(aio_read(&reading) == 0 && aio_write(&writing) == 0);
    while (aio_error(&reading) == EINPROGRESS)
        aio_suspend((const struct aiocb *[]){&reading}, 1, NULL);
    sem_wait(&notified);
    assert(aio_return(&reading) == 1 && byte == 'x');
    sleep(10); // the helpers end when idle
}

static void leave(union sigval value) {
    notify(value);
    pthread_exit(NULL);
}

CASE(exit_from_a_notification) {
    struct sigevent event = on_thread(leave);
    timer_t timer;
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value = {1, 0}}, NULL);
    sem_wait(&notified);
    sleep(2);
}
