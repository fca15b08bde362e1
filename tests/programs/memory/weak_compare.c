// expect: assertion
// build: instrumented
// A weak compare-and-swap may fail although nobody else writes. Only gcc tells weak from strong.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int owner;

static void *claim(void *unused) {
    assert(atomic_compare_exchange_weak(&owner, &(int){0}, 1));
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, claim, NULL);
    pthread_join(thread, NULL);
}
