// expect: pass
// options: -n 5 --no-shrink
// The program does its worst, and still gets a clear verdict.
#include "../cases.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

static void *idle(void *unused) {
    return unused;
}

// expect: assertion
CASE(closes_every_descriptor) {
    close_range(0, ~0U, 0);
    for (int number = 0; number < 1100; number++)
        close(number);
    run_pair(idle);
    assert(write(1, "x", 1) == 1);
}

// options: -n 3
CASE(opens_every_descriptor) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64});
    while (open("/dev/null", O_RDONLY) >= 0)
        continue;
    assert(errno == EMFILE);
    run_pair(idle);
    for (int i = 0; i < 5000; i++)
        sched_yield();
}

static void *await_flag(void *flag) {
    while (!*(volatile int *)flag)
        sched_yield();
    return NULL;
}

CASE(lowers_its_limit_on_descriptors) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3});
    static int flag;
    spawn(await_flag, &flag);
    sleep(60);
}

CASE(exhausts_its_memory_limit) {
    setrlimit(RLIMIT_AS, &(struct rlimit){8 << 20, 8 << 20});
    for (int blocks = 0;; blocks++) {
        void *volatile block = malloc(1 << 10);
        if (!block)
            break;
        assert(blocks < 1 << 16);
    }
}

// expect: error
// options: --max-memory 64
// output: too much memory
CASE(allocates_for_ever) {
    for (void *volatile block;;)
        memset(block = malloc(1 << 12), 1, 1 << 12);
}

// options: -n 400
CASE(leaks_on_every_run) {
    memset(mmap(NULL, 1 << 16, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 1 << 16);
    for (int i = 0; i < 5; i++)
        assert(dup(1) == 3 + i);
    spawn(idle, strdup("leaked"));
}

// expect: crash
CASE(overwrites_the_heap) {
    char *volatile block = malloc(16);
    explicit_bzero(block - 16, 1 << 16);
    free(block);
}

// expect: crash
CASE(overwrites_all_above_its_stack) {
    for (volatile char *byte = __builtin_frame_address(0);; byte++)
        *byte = 0x55;
}

static void *overwrite_own_storage(void *unused) {
    for (volatile char *byte = __builtin_frame_address(0); !unused; byte++)
        *byte = 0x55;
    return unused;
}

// expect: crash
CASE(overwrites_a_control_block) {
    join(spawn(overwrite_own_storage, NULL));
}

CASE(prints_gigabytes) {
    static char block[1 << 20];
    for (int i = 0; i < 4096; i++)
        write(1, block, sizeof block);
}

// expect: crash
// output: SIGKILL
CASE(kills_itself) {
    run_pair(idle);
    raise(SIGKILL);
}

// expect: crash
// output: signal 9
CASE(is_killed_by_its_child) {
    if (fork() == 0)
        _exit(kill(getppid(), SIGKILL));
    wait(NULL);
}

// expect: exit
CASE(replaces_itself) {
    run_pair(idle);
    execlp("false", "false", NULL);
}

// expect: error
// options: -t 0.2
// output: no run finished
CASE(never_ends_and_never_calls) {
    for (volatile long count = 0;; count++)
        continue;
}

static void *sleep_for_ever(void *unused) {
    pause();
    return unused;
}

// options: -n 1
CASE(starts_threads_until_refused) {
    pthread_t thread;
    int error;
    while (!(error = pthread_create(&thread, NULL, sleep_for_ever, NULL)))
        continue;
    assert(error == EAGAIN);
}
