// expect: use-after-free
// build: instrumented
// compiler: gcc clang
// options: --no-shrink
// libs: -w
#include "../cases.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>

char *block, *other;
static atomic_bool is_freed;

static void *free_or_use(void *second) {
    if (!second) {
        free(block);
        atomic_store_explicit(&is_freed, 1, memory_order_relaxed);
    } else if (atomic_load_explicit(&is_freed, memory_order_relaxed)) {
        other = malloc(40);
        block[3] = 1;
    }
    return NULL;
}

// It is also a race, and another block of that size has been asked for since.
// output: a write of a block that has been freed
// output: earlier: free .* by 1.1 free_or_use.*\n +at heap.c:17
// output: is 40 bytes that 1 allocated at heap.c
CASE(write_after_free) {
    block = malloc(40);
    run_pair(free_or_use);
}

static void *scribble(void *unused) {
    block[3] = 1;
    return unused;
}

// options: -n 1
// output: nothing makes this free wait for a write
CASE(free_without_waiting) {
    block = malloc(40);
    pthread_t thread = spawn(scribble, NULL);
    sleep(10);
    free(block);
    join(thread);
}

static void *drop(void *unused) {
    free(block);
    return unused;
}

// output: freed twice(.|\n)*earlier: free
CASE(double_free) {
    block = malloc(40);
    run_pair(drop);
}

CASE(after_realloc) {
    block = malloc(40);
    other = realloc(block, 4000);
    strcpy(block, "stale");
}

CASE(end_of_large_block) {
    size_t size = 8 << 20;
    block = malloc(size);
    join(spawn(scribble, NULL));
    memset(block + size - 1, 0, 1);
    join(spawn(drop, NULL));
    block[size - 1]++;
}

CASE(freed_mutex) {
    block = calloc(1, sizeof(pthread_mutex_t));
    pthread_mutex_t *mutex = (pthread_mutex_t *)block;
    join(spawn(drop, NULL));
    pthread_mutex_lock(mutex);
}

CASE(freed_atomic) {
    block = calloc(1, sizeof(atomic_int));
    join(spawn(drop, NULL));
    atomic_fetch_add((atomic_int *)block, 1);
}

static void *print_or_free(void *second) {
    if (second)
        free(block);
    else
        printf("%d%% %5.1f %.*s %s\n", 1, 2.0, 1, "other", block);
    return NULL;
}

CASE(printed) {
    block = strdup("text");
    run_pair(print_or_free);
}

CASE(put) {
    block = strdup("text");
    free(block);
    puts(block);
}

CASE(written_out) {
    block = strdup("text");
    free(block);
    assert(write(1, block, 4) == 4);
}

CASE(read_into) {
    int ends[2];
    assert(pipe(ends) == 0 && write(ends[1], "text", 4) == 4);
    block = malloc(4);
    free(block);
    assert(read(ends[0], block, 4) == 4);
}

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static int is_done;

static void *signal_late(void *condition) {
    pthread_mutex_lock(&guard);
    is_done = 1;
    pthread_mutex_unlock(&guard);
    pthread_cond_signal(condition);
    return NULL;
}

CASE(signal_after_unlock) {
    pthread_cond_t *condition = calloc(1, sizeof(pthread_cond_t));
    pthread_t thread = spawn(signal_late, condition);
    pthread_mutex_lock(&guard);
    while (!is_done)
        pthread_cond_wait(condition, &guard);
    pthread_mutex_unlock(&guard);
    pthread_cond_destroy(condition);
    free(condition);
    join(thread);
}
