// expect: assertion
// build: instrumented
// compiler: gcc clang
// options: --no-shrink
// libs: -w -latomic
// Failures that need a switch at an access to memory.
#include "../cases.h"

#include <stdatomic.h>
#include <stdbool.h>

static atomic_int counted;
static volatile int sensed;
int stock = 2;

static void *count(void *unused) {
    atomic_store(&counted, atomic_load(&counted) + 1);
    return unused;
}

// output: load counted: 0(.|\n)*store counted = 1
CASE(atomics) {
    run_pair(count);
    assert(counted == 2);
}

static void *count_with_builtins(void *unused) {
    if (__sync_fetch_and_add(&stock, 0) == 2)
        __sync_fetch_and_sub(&stock, 2);
    return unused;
}

CASE(sync_builtins) {
    run_pair(count_with_builtins);
    assert(stock == 0);
}

static void *sense(void *place) {
    ++*(volatile int *)place;
    return NULL;
}

// output: write sensed = 1
CASE(volatiles) {
    pthread_t thread = spawn(sense, (void *)&sensed);
    sense((void *)&sensed);
    join(thread);
    assert(sensed == 2);
}

static void *set_if_odd(void *place) {
    return (void *)(intptr_t)(*(volatile int *)place == 1);
}

CASE(volatile_on_stack) {
    volatile int local = 0;
    pthread_t thread = spawn(set_if_odd, (void *)&local);
    local = 1;
    local = 2;
    assert(!join(thread));
}

static void *buy(void *unused) {
    stock--;
    return unused;
}

// options: --allow-races
// output: read stock: 2(.|\n)*read stock: 2(.|\n)*write stock = 1
CASE(lost_update) {
    run_pair(buy);
    assert(stock == 0);
}

static void *buy_slowly(void *second) {
    if (second)
        sleep(10);
    return buy(NULL);
}

// expect: pass
// options: --allow-races
CASE(harmless_race) {
    run_pair(buy_slowly);
    assert(stock == 0);
}

static _Atomic struct triple { long values[3]; } triple;

static void *count_wide(void *unused) {
    struct triple seen = triple, next = seen;
    next.values[2]++;
    if (!atomic_compare_exchange_strong(&triple, &seen, next))
        assert(seen.values[2] != 1);
    return unused;
}

// output: != 1
CASE(too_wide_for_hooks) {
    run_pair(count_wide);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *spin(void *second) {
    while (second ? atomic_exchange(&counted, 0) == 0 : !atomic_load(&counted))
        continue;
    return NULL;
}

// expect: livelock
CASE(atomic_spin) {
    run_pair(spin);
}

static void *poll_stock(void *unused) {
    for (bool is_sold = false; !is_sold;) {
        pthread_mutex_lock(&lock);
        is_sold = !stock;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

// expect: livelock
CASE(locked_spin) {
    run_pair(poll_stock);
}

static void *read_wild(void *unused) {
    return (void *)(intptr_t)atomic_load((atomic_int *)unused);
}

// expect: crash
// output: --> steps.c:\d+ in read_wild
CASE(null_atomic) {
    join(spawn(read_wild, NULL));
}
