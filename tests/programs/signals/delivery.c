// expect: pass
// same: --reset fork
#include "../cases.h"

#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/signalfd.h>

static atomic_int handled;
static int ends[2];

static void count_signal(int number) {
    handled += number > 0;
}

static void handle(int number, void (*handler)(int), int flags) {
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

static sigset_t block(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    return set;
}

static void *read_byte(void *unused) {
    char byte;
    return read(ends[0], &byte, 1) == 1 ? unused : (void *)(intptr_t)errno;
}

static void *interrupt_a_read(int flags) {
    handle(SIGUSR1, count_signal, flags);
    pipe(ends);
    pthread_t thread = spawn(read_byte, NULL);
    sleep(2);
    pthread_kill(thread, SIGUSR1);
    sleep(2);
    write(ends[1], "x", 1);
    return join(thread);
}

CASE(interrupts_or_restarts) {
    assert(interrupt_a_read(0) == (void *)EINTR && !interrupt_a_read(SA_RESTART) && handled == 2);
}

static void *send_to_process(void *unused) {
    block(SIGUSR1);
    kill(getpid(), SIGUSR1);
    return unused;
}

// expect: deadlock
CASE(lost_before_pause) {
    handle(SIGUSR1, count_signal, 0);
    spawn(send_to_process, NULL);
    while (!handled)
        pause();
}

CASE(kept_for_sigsuspend_and_ppoll) {
    handle(SIGUSR1, count_signal, 0);
    block(SIGUSR1);
    sigset_t none;
    sigemptyset(&none);
    spawn(send_to_process, NULL);
    assert(sigsuspend(&none) == -1 && handled == 1);
    spawn(send_to_process, NULL);
    assert(ppoll(NULL, 0, NULL, &none) == -1 && errno == EINTR && handled == 2);
}

static void *queue_values(void *unused) {
    for (int i = 0; i < 3; i++)
        sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_int = i});
    return unused;
}

CASE(queued_in_order) {
    sigset_t set = block(SIGRTMIN);
    spawn(queue_values, NULL);
    for (int i = 0; i < 3; i++) {
        siginfo_t info;
        assert(sigwaitinfo(&set, &info) == SIGRTMIN && info.si_int == i && info.si_pid == getpid());
    }
    assert(sigtimedwait(&set, NULL, &(struct timespec){5, 0}) == -1 && errno == EAGAIN);
}

CASE(through_a_descriptor) {
    sigset_t set = block(SIGUSR1);
    struct pollfd watched = {signalfd(-1, &set, 0), POLLIN, 0};
    spawn(send_to_process, NULL);
    struct signalfd_siginfo info;
    assert(poll(&watched, 1, -1) == 1 && read(watched.fd, &info, sizeof info) == sizeof info);
    assert(info.ssi_signo == SIGUSR1 && poll(&watched, 1, 0) == 0);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock_briefly(int number) {
    pthread_mutex_lock(&mutex);
    handled = number;
    pthread_mutex_unlock(&mutex);
}

// expect: deadlock
CASE(handler_takes_a_held_lock) {
    handle(SIGUSR1, lock_briefly, 0);
    pthread_t thread = spawn(send_to_process, NULL);
    pthread_mutex_lock(&mutex);
    sched_yield();
    pthread_mutex_unlock(&mutex);
    join(thread);
}

// expect: crash
// output: SIGPIPE
CASE(broken_pipe) {
    pipe(ends);
    close(ends[0]);
    write(ends[1], "x", 1);
}

CASE(broken_pipe_ignored) {
    handle(SIGPIPE, SIG_IGN, 0);
    pipe(ends);
    close(ends[0]);
    assert(write(ends[1], "x", 1) == -1 && errno == EPIPE);
}

static __thread sigjmp_buf recovery;

static void recover(int number) {
    sched_yield();
    siglongjmp(recovery, number);
}

static void *fault(void *unused) {
    if (!sigsetjmp(recovery, 1))
        *(volatile int *)8 = 1;
    return unused;
}

CASE(faults_are_caught) {
    handle(SIGSEGV, recover, 0);
    run_pair(fault);
}

static char *page;

static void unprotect(int number) {
    handled = number;
    mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

CASE(a_fault_is_repaired) {
    handle(SIGSEGV, unprotect, 0);
    page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *(volatile char *)page = 1;
    assert(handled == SIGSEGV);
}

static int descend(volatile int depth) {
    return depth < 0 ? 0 : descend(depth + 1) + depth;
}

static void *use_spare_stack(void *unused) {
    sigaltstack(&(stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16}, NULL);
    if (!sigsetjmp(recovery, 1))
        descend(0);
    return unused;
}

// options: -n 10
CASE(overflow_is_caught_on_an_alternate_stack) {
    handle(SIGSEGV, recover, SA_ONSTACK);
    run_pair(use_spare_stack);
}

// expect: crash
// output: stack overflow
CASE(overflow_is_not_caught_without_one) {
    handle(SIGSEGV, recover, 0);
    run_pair(use_spare_stack);
}

// options: -n 5
CASE(all_blocked_or_taken) {
    sigset_t all;
    sigfillset(&all);
    handle(SIGSYS, count_signal, 0);
    handle(SIGRTMAX, count_signal, 0);
    raise(SIGSYS);
    raise(SIGRTMAX);
    sigprocmask(SIG_SETMASK, &all, NULL);
    assert(getuid() == geteuid() && handled == 2);
}
