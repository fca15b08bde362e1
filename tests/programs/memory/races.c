// expect: race
// build: instrumented
// compiler: gcc clang
// options: --no-shrink
// Races that must be reported, and what the report says of them.
#include "../cases.h"

#include <stdatomic.h>
#include <stdio.h>

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
static atomic_int flag;
int hits;
char text[32] = "some text";

__attribute__((noinline)) static void hit(void) {
    hits++;
}

static void *under_own_lock(void *second) {
    pthread_mutex_lock(second ? &right : &left);
    hit();
    pthread_mutex_unlock(second ? &right : &left);
    return NULL;
}

// output: read hits \(4 bytes\) by 1\.\d under_own_lock, holding (left|right)\n +at races.c:17 in
// hit, from races.c:22 output: earlier: write hits \(4 bytes\) by 1\.\d under_own_lock, holding
// (left|right)\n +at races.c:17 in hit, from races.c:22
CASE(different_locks) {
    run_pair(under_own_lock);
}

static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;

static void *write_as_reader(void *unused) {
    pthread_rwlock_rdlock(&table_lock);
    hit();
    pthread_rwlock_unlock(&table_lock);
    return unused;
}

// output: holding table_lock
CASE(write_under_read_lock) {
    run_pair(write_as_reader);
}

static void *copy_or_measure(void *second) {
    static size_t size = 5;
    if (second)
        return (void *)strlen(text);
    return memcpy(text + 3, "other", size);
}

// output: at races.c:\d+ in copy_or_measure(.|\n)*at races.c:\d+ in copy_or_measure
CASE(string_calls) {
    run_pair(copy_or_measure);
}

static void *use_builtins(void *second) {
    if (second)
        return (void *)(intptr_t)!__builtin_memcmp(text, "some tea", 8);
    return __builtin_memcpy(text + 3, "odd", 3);
}

CASE(builtins) {
    run_pair(use_builtins);
}

static void *print(void *unused) {
    snprintf(text, sizeof text, "%p", unused);
    return NULL;
}

CASE(printing) {
    run_pair(print);
}

static void *publish_relaxed(void *second) {
    if (!second) {
        hit();
        atomic_store_explicit(&flag, 1, memory_order_release);
    } else if (atomic_load_explicit(&flag, memory_order_relaxed)) {
        hit();
    }
    return NULL;
}

CASE(relaxed_load) {
    run_pair(publish_relaxed);
}

static void *fence_too_soon(void *second) {
    if (!second) {
        atomic_thread_fence(memory_order_release);
        hit();
        atomic_store_explicit(&flag, 1, memory_order_relaxed);
    } else if (atomic_load(&flag)) {
        hit();
    }
    return NULL;
}

CASE(write_after_fence) {
    run_pair(fence_too_soon);
}

static void *overwrite_or_publish(void *second) {
    if (!second) {
        hit();
        atomic_store(&flag, 1);
    } else if (atomic_load_explicit(&flag, memory_order_relaxed)) {
        atomic_store(&flag, 2);
    }
    return NULL;
}

CASE(broken_release_sequence) {
    pthread_t first = spawn(overwrite_or_publish, NULL);
    pthread_t second = spawn(overwrite_or_publish, &first);
    if (atomic_load_explicit(&flag, memory_order_relaxed) == 2 && atomic_load(&flag))
        hit();
    join(first);
    join(second);
}

static void *mix(void *second) {
    return (void *)(intptr_t)(second ? hits : __atomic_add_fetch(&hits, 1, __ATOMIC_SEQ_CST));
}

// output: an atomic write
CASE(atomic_and_plain) {
    run_pair(mix);
}

static void *peek(void *unused) {
    (void)unused;
    return (void *)(intptr_t)hits;
}

// The one unordered read is not forgotten, however many others there are.
// options: -n 1
CASE(one_of_many_readers) {
    pthread_t readers[20];
    for (int i = 0; i < 20; i++)
        readers[i] = spawn(peek, NULL);
    sleep(10);
    for (int i = 0; i < 20; i++)
        if (i != 7)
            join(readers[i]);
    hit();
}

static void *straddle(void *second) {
    struct __attribute__((packed)) straddler {
        char before[7];
        int value;
    };
    if (second)
        text[10] = 1;
    else
        ((struct straddler *)text)->value = 1;
    return NULL;
}

CASE(unaligned) {
    run_pair(straddle);
}

static void *store_one(void *place) {
    *(int *)place = 1;
    return NULL;
}

// output: is 400 bytes that 1 allocated at races.c
CASE(on_heap) {
    int *numbers = calloc(100, sizeof *numbers);
    pthread_t first = spawn(store_one, numbers + 9), second = spawn(store_one, numbers + 9);
    join(first);
    join(second);
}

enum { MANY = 1 << 18 };
int *many;

// Each element gets a state of its own, twice over, so the shadow's states are collected.
static void *churn(void *second) {
    if (second) {
        sleep(10);
        return (void *)(intptr_t)many[0];
    }
    for (int i = 0; i < MANY; i++) {
        many[i] = i;
        atomic_thread_fence(memory_order_release);
    }
    return NULL;
}

// options: -n 1
// output: earlier: write
CASE(long_after) {
    many = malloc(MANY * sizeof *many);
    run_pair(churn);
}
