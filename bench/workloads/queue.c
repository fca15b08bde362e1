// Two producers and two consumers pass 20 items each through a buffer of two slots.
#include <assert.h>
#include <pthread.h>

enum { SLOTS = 2, ITEMS = 20, PAIRS = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t filled = PTHREAD_COND_INITIALIZER, emptied = PTHREAD_COND_INITIALIZER;
static int slots[SLOTS], put, taken, total;

static void *produce(void *unused) {
    for (int item = 1; item <= ITEMS; item++) {
        pthread_mutex_lock(&lock);
        while (put - taken == SLOTS)
            pthread_cond_wait(&emptied, &lock);
        slots[put++ % SLOTS] = item;
        pthread_cond_signal(&filled);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void *consume(void *unused) {
    for (int i = 0; i < ITEMS; i++) {
        pthread_mutex_lock(&lock);
        while (put == taken)
            pthread_cond_wait(&filled, &lock);
        total += slots[taken++ % SLOTS];
        pthread_cond_signal(&emptied);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(void) {
    pthread_t threads[2 * PAIRS];
    for (int i = 0; i < 2 * PAIRS; i++)
        pthread_create(&threads[i], NULL, i < PAIRS ? produce : consume, NULL);
    for (int i = 0; i < 2 * PAIRS; i++)
        pthread_join(threads[i], NULL);
    assert(total == PAIRS * ITEMS * (ITEMS + 1) / 2);
}
