// expect: pass
// libs: -lm
// same: --reset fork
// A worker is a thread in every way that a program can see.
#include "../cases.h"

#include <ctype.h>
#include <fcntl.h>
#include <fenv.h>
#include <locale.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <ucontext.h>

static void *keep_environment(void *upward) {
    assert(fegetround() == FE_TOWARDZERO);
    int mode = upward ? FE_UPWARD : FE_DOWNWARD;
    fesetround(mode);
    feclearexcept(FE_ALL_EXCEPT);
    if (upward)
        feraiseexcept(FE_OVERFLOW);
    errno = mode + 1;
    sched_yield();
    assert(errno == mode + 1);
    getppid(); // a trapped call
    sleep(0);
    assert(fegetround() == mode && !fetestexcept(FE_OVERFLOW) == !upward);
    return NULL;
}

CASE(floating_point_and_errno) {
    fesetround(FE_TOWARDZERO);
    run_pair(keep_environment);
    assert(fegetround() == FE_TOWARDZERO);
}

static int descend(int frames) {
    volatile char frame[1024];
    frame[0] = 1;
    return frames ? descend(frames - 1) + frame[0] : 0;
}

static void *use_stack(void *kilobytes) {
    pthread_attr_t attributes;
    void *bottom;
    size_t bytes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &bottom, &bytes);
    assert((uintptr_t)&bytes - (uintptr_t)bottom < bytes);
    descend((int)(intptr_t)kilobytes);
    return NULL;
}

static void run_on_stack(void *stack, size_t bytes, intptr_t kilobytes) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes);
    if (stack)
        pthread_attr_setstack(&attributes, stack, bytes);
    pthread_t thread;
    assert(pthread_create(&thread, &attributes, use_stack, (void *)kilobytes) == 0);
    join(thread);
}

// options: -n 10
CASE(stack_sizes) {
    run_on_stack(NULL, 16 << 10, 4);
    run_on_stack(NULL, 32 << 20, 20 << 10);
    run_on_stack(aligned_alloc(4096, 1 << 17), 1 << 17, 64);
}

// expect: crash
// output: stack overflow
CASE(thread_stack_overflow) {
    run_on_stack(NULL, 64 << 10, 256);
}

// expect: crash
// output: stack overflow
CASE(main_stack_overflow) {
    descend(1 << 30);
}

// same: --backend threads
CASE(own_stack_is_reused_after_the_join) {
    void *stack = aligned_alloc(4096, 1 << 16);
    for (int i = 0; i < 3; i++) {
        run_on_stack(stack, 1 << 16, 1);
        explicit_bzero(stack, 1 << 16);
    }
}

static void *jump(void *unused) {
    sigjmp_buf target;
    if (!sigsetjmp(target, 1)) {
        sched_yield();
        siglongjmp(target, 1);
    }
    return unused;
}

CASE(long_jump) {
    run_pair(jump);
}

static __thread ucontext_t caller, coroutine;
static __thread int resumptions;

static void generate(void) {
    for (;;) {
        resumptions++;
        sched_yield();
        swapcontext(&coroutine, &caller);
    }
}

static void *drive_coroutine(void *unused) {
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
    makecontext(&coroutine, generate, 0);
    for (int i = 0; i < 3; i++)
        swapcontext(&caller, &coroutine);
    assert(resumptions == 3);
    return unused;
}

CASE(coroutines) {
    run_pair(drive_coroutine);
}

static void *check_identity(void *unused) {
    char name[16], path[64];
    assert(gettid() != getpid() && gettid() == syscall(SYS_gettid));
    assert(pthread_setname_np(pthread_self(), "worker") == 0);
    assert(pthread_getname_np(pthread_self(), name, sizeof name) == 0);
    assert(strcmp(name, "worker") == 0 && toupper(name[0]) == 'W');
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", gettid());
    assert(open(path, O_RDONLY) >= 0);
    snprintf(path, sizeof path, "/proc/%d/exe", getpid());
    assert(readlink(path, name, sizeof name) > 0 && stat(path, &(struct stat){0}) == 0);
    clockid_t clock;
    assert(pthread_getcpuclockid(pthread_self(), &clock) == 0);
    assert(clock_gettime(clock, &(struct timespec){0}) == 0);
    return unused;
}

CASE(identity) {
    assert(gettid() == getpid());
    run_pair(check_identity);
}

static void *pin(void *unused) {
    cpu_set_t wanted, seen;
    CPU_ZERO(&wanted);
    CPU_SET(1, &wanted);
    assert(pthread_setaffinity_np(pthread_self(), sizeof wanted, &wanted) == 0);
    assert(pthread_getaffinity_np(pthread_self(), sizeof seen, &seen) == 0);
    assert(CPU_EQUAL(&wanted, &seen) && sched_getcpu() == 1);
    return unused;
}

CASE(affinity) {
    run_pair(pin);
}

static void *set_user(void *unused) {
    assert(seteuid(geteuid()) == 0);
    return unused;
}

// options: -n 20
CASE(credentials_change_on_a_thread) {
    run_pair(set_user);
}

static void *nap(void *unused) {
    sleep(5);
    return unused;
}

CASE(timed_joins) {
    pthread_t thread = spawn(nap, NULL);
    assert(pthread_tryjoin_np(thread, NULL) == EBUSY);
    struct timespec limit = from_now(CLOCK_REALTIME, 1);
    assert(pthread_timedjoin_np(thread, NULL, &limit) == ETIMEDOUT);
    limit = from_now(CLOCK_MONOTONIC, 60);
    assert(pthread_clockjoin_np(thread, NULL, CLOCK_MONOTONIC, &limit) == 0);
    assert(pthread_join(pthread_self(), NULL) == EDEADLK);
}

static void *outlive(void *main_thread) {
    assert(join((pthread_t)main_thread) == main_thread);
    return NULL;
}

CASE(main_is_joined) {
    spawn(outlive, (void *)pthread_self());
    pthread_exit((void *)pthread_self());
}

static void *use_many_keys(void *keys) {
    for (int i = 0; i < 100; i++) {
        assert(!pthread_getspecific(((pthread_key_t *)keys)[i]));
        pthread_setspecific(((pthread_key_t *)keys)[i], malloc(1));
    }
    return NULL;
}

// options: -n 20
CASE(seats_are_reused_clean) {
    pthread_key_t keys[100];
    for (int i = 0; i < 100; i++)
        pthread_key_create(&keys[i], free);
    for (int i = 0; i < 100; i++)
        join(spawn(use_many_keys, keys));
}
