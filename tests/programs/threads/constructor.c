// expect: pass
// same: --reset fork
// A thread starts before any constructor has run, and a destructor joins it.
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>

static pthread_t early, late;
static sem_t started, stop;

static void *serve(void *unused) {
    sem_post(&started);
    sem_wait(&stop);
    return unused;
}

// This runs where a library's constructor would: before main has moved to its own stack.
static void start_early(void) {
    sem_init(&started, 0, 0);
    sem_init(&stop, 0, 0);
    assert(pthread_create(&early, NULL, serve, NULL) == 0);
    sem_wait(&started);
}

__attribute__((used, section(".preinit_array"))) static void (*const hook)(void) = start_early;

__attribute__((constructor)) static void start_late(void) {
    assert(pthread_create(&late, NULL, serve, NULL) == 0);
}

__attribute__((destructor)) static void finish(void) {
    sem_post(&stop);
    sem_post(&stop);
    assert(pthread_join(early, NULL) == 0 && pthread_join(late, NULL) == 0);
}

int main(void) {
    return sem_wait(&started);
}
