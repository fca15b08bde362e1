// expect: pass
// compiler: clang
#include "../cases.h"

#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/select.h>

static int ends[2], cleanups;
static sem_t never;

static void count_cleanup(void *unused) {
    cleanups += !unused;
}

static void *loop_in(void *call) {
    pthread_cleanup_push(count_cleanup, NULL);
    for (char byte;;) {
        switch (*(const char *)call) {
        case 'r':
            read(ends[0], &byte, 1);
            break;
        case 'p':
            poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, -1);
            break;
        case 'e':
            select(0, NULL, NULL, NULL, NULL);
            break;
        case 's':
            sem_wait(&never);
            break;
        case 'u':
            pause();
            break;
        case 'o':
            open("/no/such/file", O_RDONLY);
            break;
        case 'c':
            close(-1);
            break;
        case 'f':
            fsync(-1);
            break;
        default:
            sleep(1000);
        }
    }
    pthread_cleanup_pop(0);
}

static void cancel(pthread_t thread) {
    assert(pthread_cancel(thread) == 0 && join(thread) == PTHREAD_CANCELED);
}

// options: -n 40
// same: --reset fork
CASE(at_each_point) {
    pipe(ends);
    sem_init(&never, 0, 0);
    for (const char *call = "rpesuocfz"; *call; call++)
        cancel(spawn(loop_in, (void *)call));
    assert(cleanups == 9);
}

static void *spin(void *unused) {
    pthread_cleanup_push(count_cleanup, NULL);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (volatile int forever = 1; forever;)
        continue;
    pthread_cleanup_pop(0);
    return unused;
}

// options: -n 20
CASE(asynchronously_in_a_loop) {
    cancel(spawn(spin, NULL));
    assert(cleanups == 1);
}

static void *defer(void *slept) {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    *(int *)slept = sleep(3) == 0;
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    pthread_testcancel();
    return NULL;
}

CASE(not_while_disabled) {
    int slept = 0;
    cancel(spawn(defer, &slept));
    assert(slept);
}

static void *use_library(void *done) {
    pthread_cancel(pthread_self());
    FILE *stream = fopen("/dev/zero", "rc"); // its calls are no cancellation points
    *(int *)done = fgetc(stream) == 0 && fclose(stream) == 0;
    sem_open("/heddle-no-such-semaphore", 0);
    ++*(int *)done;
    pthread_testcancel();
    return NULL;
}

CASE(not_where_libc_forbids_it) {
    int done = 0;
    assert(join(spawn(use_library, &done)) == PTHREAD_CANCELED && done == 2);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *sleep_locked(void *unused) {
    pthread_mutex_lock(&mutex);
    usleep(1);
    pthread_mutex_unlock(&mutex);
    return unused;
}

// expect: deadlock
CASE(without_a_cleanup_handler) {
    pthread_t thread = spawn(sleep_locked, NULL);
    pthread_cancel(thread);
    join(thread);
    pthread_mutex_lock(&mutex);
}
