// SV-COMP's triangular, as the QL paper has it (Triangular-2). Two threads each set one number to
// the other plus one. To see LIMIT they must alternate strictly, and main must look last, although
// it does not wait for them. With -DFIXED that value is allowed.
#include <assert.h>
#include <pthread.h>

#ifndef ROUNDS
#define ROUNDS 5
#endif

enum { LIMIT = 2 * ROUNDS + 6 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int i = 3, j = 6;

static void *raise_i(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&lock);
        i = j + 1;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void *raise_j(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&lock);
        j = i + 1;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(void) {
    pthread_t first, second;
    pthread_create(&first, NULL, raise_i, NULL);
    pthread_create(&second, NULL, raise_j, NULL);
    pthread_mutex_lock(&lock);
    int seen_i = i;
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
    int seen_j = j;
    pthread_mutex_unlock(&lock);
#ifdef FIXED
    assert(seen_i <= LIMIT && seen_j <= LIMIT);
#else
    assert(seen_i < LIMIT && seen_j < LIMIT);
#endif
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    return 0;
}
