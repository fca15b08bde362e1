// expect: pass
// build: instrumented
// options: -s random
// compiler: gcc clang
// Sharing that looks like a race, and is none.
#include "../cases.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>

static atomic_int flag;
int hits;
char text[16] = "abc";

static void *own_byte(void *second) {
    text[second ? 5 : 6]++;
    return (void *)strlen(text);
}

CASE(neighbouring_bytes) {
    run_pair(own_byte);
}

static void *compare_start(void *second) {
    if (second)
        text[2] = 'x';
    else
        assert(strcmp(text, "ax") < 0 && strchr(text, 'b') && memchr(text, 'a', sizeof text));
    return NULL;
}

CASE(strings_stop_early) {
    run_pair(compare_start);
}

static void *relay(void *second) {
    if (!second) {
        hits++;
        atomic_store_explicit(&flag, 1, memory_order_release);
    } else if (atomic_load_explicit(&flag, memory_order_relaxed)) {
        atomic_fetch_add_explicit(&flag, 1, memory_order_relaxed);
    }
    return NULL;
}

// output: caveat: atomics with weaker orders
CASE(release_sequence) {
    pthread_t first = spawn(relay, NULL), second = spawn(relay, &first);
    if (atomic_load_explicit(&flag, memory_order_acquire) == 2)
        hits++;
    join(first);
    join(second);
}

static union {
    uint64_t whole;
    uint32_t halves[2];
} word;

static void *half_or_whole(void *second) {
    if (!second) {
        hits++;
        __atomic_store_n(&word.halves[1], 1, __ATOMIC_SEQ_CST);
    } else if (__atomic_load_n(&word.whole, __ATOMIC_SEQ_CST)) {
        hits++;
    }
    return NULL;
}

// output: \A(?![\s\S]*caveat)
CASE(mixed_sizes) {
    run_pair(half_or_whole);
}

static unsigned __int128 wide;

static void *add_wide(void *unused) {
    unsigned __int128 seen = __atomic_load_n(&wide, __ATOMIC_SEQ_CST),
                      step = (unsigned __int128)1 << 64;
    while (!__atomic_compare_exchange_n(&wide, &seen, seen + step + 1, 1, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST))
        continue;
    return unused;
}

CASE(sixteen_bytes) {
    run_pair(add_wide);
    assert(wide >> 64 == 2 && (uint64_t)wide == 2);
}

static volatile int old_lock;

static void *under_old_lock(void *unused) {
    while (__sync_lock_test_and_set(&old_lock, 1))
        while (old_lock)
            continue;
    hits++;
    old_lock = 0;
    return unused;
}

// output: caveat: threads share a volatile variable
CASE(volatile_lock) {
    run_pair(under_old_lock);
    assert(hits == 2);
}

static void *recycle(void *unused) {
    for (size_t size = 16; size < 4 << 20; size *= 16) {
        char *block = malloc(size);
        __asm__("" : "+r"(block));
        block[0] = block[size - 1] = 1;
        free(block);
        sched_yield();
    }
    return unused;
}

// options: -n 50
CASE(reused_blocks) {
    run_pair(recycle);
}

static void *remap(void *unused) {
    char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    page[100] = 1;
    munmap(page, 4096);
    return unused;
}

CASE(reused_pages) {
    run_pair(remap);
}

static void *use_stack(void *unused) {
    static _Thread_local char own[64];
    char local[64];
    memset(own, 1, sizeof own);
    memcpy(local, own, sizeof local);
    return unused;
}

// options: -n 20
CASE(reused_stacks) {
    for (int i = 0; i < 200; i++) {
        pthread_detach(spawn(use_stack, NULL));
        sched_yield();
    }
}

static void *under_stream_lock(void *second) {
    if (second)
        flockfile(stdout);
    else if (ftrylockfile(stdout) != 0)
        return NULL;
    hits++;
    sched_yield();
    funlockfile(stdout);
    return NULL;
}

CASE(stream_lock) {
    run_pair(under_stream_lock);
}

void __tsan_acquire(void *object);
void __tsan_release(void *object);
void AnnotateBenignRaceSized(const char *file, int line, void *address, size_t size, char *why);

static void *annotated(void *second) {
    text[0]++;
    if (!second) {
        hits++;
        __tsan_release(&hits);
        atomic_store_explicit(&flag, 1, memory_order_relaxed);
    } else if (atomic_load_explicit(&flag, memory_order_relaxed)) {
        __tsan_acquire(&hits);
        hits++;
    }
    return NULL;
}

CASE(annotations) {
    AnnotateBenignRaceSized(__FILE__, __LINE__, text, 1, NULL);
    run_pair(annotated);
}

static volatile sig_atomic_t rang;

static void ring(int number) {
    rang = number;
}

// options: -n 3
CASE(spin_alone_for_signal) {
    signal(SIGALRM, ring);
    alarm(5);
    while (!rang)
        continue;
}
