// THREADS threads each add to one counter ROUNDS times, under one mutex. With ARRAY_BYTES, they
// also write a few pages of a large global array.
#include <assert.h>
#include <pthread.h>
#include <stdint.h>

#ifndef THREADS
#define THREADS 4
#define ROUNDS 100
#endif

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int counter;

#ifdef ARRAY_BYTES
char array[ARRAY_BYTES];
#endif

static void *add(void *index) {
#ifdef ARRAY_BYTES
    array[(uintptr_t)index * (ARRAY_BYTES / THREADS)]++;
#endif
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&lock);
        counter++;
        pthread_mutex_unlock(&lock);
    }
    return index;
}

int main(void) {
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, add, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert(counter == THREADS * ROUNDS);
}
