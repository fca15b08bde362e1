// SV-COMP's fib_bench, as the QL paper has it (Fib-Bench-2). Two threads add two numbers to each
// other, and only strict alternation reaches LIMIT. With -DFIXED that value is allowed.
#include <assert.h>
#include <pthread.h>

#ifndef ROUNDS
#define ROUNDS 5
#define LIMIT 144
#endif

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int i = 1, j = 1;

static void *add_j_to_i(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&lock);
        i += j;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void *add_i_to_j(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&lock);
        j += i;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(void) {
    pthread_t first, second;
    pthread_create(&first, NULL, add_j_to_i, NULL);
    pthread_create(&second, NULL, add_i_to_j, NULL);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
#ifdef FIXED
    assert(i <= LIMIT && j <= LIMIT);
#else
    assert(i < LIMIT && j < LIMIT);
#endif
    return 0;
}
