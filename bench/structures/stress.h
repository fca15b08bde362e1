// A stress test in the usual design: many threads, each making many calls at random on one
// structure. A program that includes this defines `call` and `check`, and states in its first lines
// the smallest test that shows its fault.
#pragma once

#include <assert.h>
#include <heddle/heddle.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#ifndef THREADS
#define THREADS 100
#endif
#ifndef CALLS
#define CALLS 100
#endif

// Picks an operation, and makes it in a HEDDLE_OP.
static void call(void);

// Runs when all threads have ended.
static void check(void);

// SYNCHRONIZED(&mutex) { ... } holds the mutex for a block, which must run to its end.
#define SYNCHRONIZED(mutex)                                                                        \
    for (bool held = !pthread_mutex_lock(mutex); held; held = pthread_mutex_unlock(mutex))

static void *stress(void *unused) {
    for (int i = 0; i < CALLS; i++)
        call();
    return unused;
}

int main(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, stress, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    check();
    return 0;
}
