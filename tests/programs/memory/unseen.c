// expect: pass
// build: instrumented
// compiler: gcc clang
// A program with synchronisation that has no hooks.
#include "../cases.h"

#include <heddle/memory.h>
#include <sched.h>

static int is_locked;
int hits;

HEDDLE_UNINSTRUMENTED static void lock(void) {
    while (__atomic_exchange_n(&is_locked, 1, __ATOMIC_ACQUIRE))
        sched_yield();
}

HEDDLE_UNINSTRUMENTED static void unlock(void) {
    __atomic_store_n(&is_locked, 0, __ATOMIC_RELEASE);
}

static void *hit(void *unused) {
    lock();
    hits++;
    unlock();
    return unused;
}

// output: caveat: two accesses may race.*the function at unseen.c:13 is not instrumented
CASE(hidden_lock) {
    run_pair(hit);
    assert(hits == 2);
}

int cells[1 << 17];

static void *sweep(void *unused) {
    lock();
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++)
        cells[i]++;
    unlock();
    return unused;
}

// Suspected sites in a hot loop do not use up the steps.
// options: -n 10 --max-steps 50000 -s random
CASE(hot_loop) {
    run_pair(sweep);
}

static void *hit_late(void *unused) {
    lock();
    unlock();
    hits++;
    return unused;
}

// expect: race
// output: in hit_late(.|\n)*earlier(.|\n)*in hit_late
// output: \A(?![\s\S]*may race)
CASE(real_race) {
    run_pair(hit_late);
}
