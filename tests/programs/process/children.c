// expect: pass
// options: -n 10
// output: a child process ran outside
#include "../cases.h"

#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

static int status_of(pid_t child) {
    int status;
    assert(waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static void *idle(void *unused) {
    return unused;
}

static void *fork_threads(void *unused) {
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        run_pair(idle);
        exit(getppid() == parent ? 7 : 1);
    }
    assert(status_of(child) == 7);
    return unused;
}

CASE(fork_on_any_thread) {
    run_pair(fork_threads);
    fork_threads(NULL);
}

static void *start_programs(void *unused) {
    pid_t child;
    char *command[] = {"sh", "-c", "exit 3", NULL}, line[8];
    assert(posix_spawnp(&child, "sh", NULL, NULL, command, environ) == 0 && status_of(child) == 3);
    assert(posix_spawn(&child, "/no/such/file", NULL, NULL, command, environ) == ENOENT);
    assert(system("exit 4") == 4 << 8);
    FILE *stream = popen("echo hello", "re");
    assert(fgets(line, sizeof line, stream) && strcmp(line, "hello\n") == 0 && pclose(stream) == 0);
    if ((child = vfork()) == 0) {
        execvp("sh", command);
        _exit(1);
    }
    assert(status_of(child) == 3);
    return unused;
}

// options: -n 3
CASE(other_programs) {
    run_pair(start_programs);
}

CASE(chatter_over_pipes) {
    int down[2], up[2];
    pipe(down);
    pipe(up);
    pid_t child = fork();
    if (child == 0) {
        close(down[1]);
        for (char byte; read(down[0], &byte, 1) == 1;)
            assert(write(up[1], &byte, 1) == 1);
        _exit(0);
    }
    for (int i = 0; i < 50; i++)
        assert(write(down[1], "x", 1) == 1 && read(up[0], &(char){0}, 1) == 1);
    close(down[1]);
    assert(status_of(child) == 0);
}

CASE(two_readers_of_one_pipe) {
    int ends[2];
    pipe(ends);
    pid_t children[2];
    for (int i = 0; i < 2; i++) {
        if ((children[i] = fork()) == 0) {
            close(ends[1]);
            ssize_t got;
            while ((got = read(ends[0], &(char){0}, 1)) > 0)
                continue;
            _exit(got != 0);
        }
    }
    for (int i = 0; i < 2000; i++)
        write(ends[1], "x", 1);
    close(ends[1]);
    assert(status_of(children[0]) == 0 && status_of(children[1]) == 0);
}

static struct shared {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    pthread_barrier_t barrier;
    sem_t semaphore;
    int count;
} * shared;

static void share(void) {
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_t mutex;
    pthread_mutexattr_init(&mutex);
    pthread_mutexattr_setpshared(&mutex, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&mutex, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&shared->mutex, &mutex);
    pthread_condattr_t condition;
    pthread_condattr_init(&condition);
    pthread_condattr_setpshared(&condition, PTHREAD_PROCESS_SHARED);
    pthread_cond_init(&shared->condition, &condition);
    pthread_barrierattr_t barrier;
    pthread_barrierattr_init(&barrier);
    pthread_barrierattr_setpshared(&barrier, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&shared->barrier, &barrier, 2);
    sem_init(&shared->semaphore, 1, 0);
}

CASE(shared_objects) {
    share();
    pid_t child = fork();
    pthread_barrier_wait(&shared->barrier);
    for (int turn = child != 0; turn < 10; turn += 2) {
        assert(pthread_mutex_lock(&shared->mutex) == 0);
        while (shared->count != turn)
            assert(pthread_cond_wait(&shared->condition, &shared->mutex) == 0);
        shared->count++;
        pthread_cond_signal(&shared->condition);
        pthread_mutex_unlock(&shared->mutex);
    }
    if (child == 0)
        _exit(sem_wait(&shared->semaphore));
    sem_post(&shared->semaphore);
    assert(status_of(child) == 0);
}

CASE(child_dies_holding_a_robust_mutex) {
    share();
    pid_t child = fork();
    if (child == 0) {
        pthread_mutex_lock(&shared->mutex);
        sem_post(&shared->semaphore);
        pause();
    }
    sem_wait(&shared->semaphore);
    kill(child, SIGKILL);
    assert(pthread_mutex_lock(&shared->mutex) == EOWNERDEAD && status_of(child) == -SIGKILL);
}

static volatile sig_atomic_t caught;

static void catch (int number) {
    caught = number;
}

CASE(signals_both_ways) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    signal(SIGCHLD, catch);
    pid_t child = fork();
    if (child == 0) {
        kill(getppid(), SIGUSR1);
        for (;;)
            sleep(1);
    }
    siginfo_t info;
    assert(sigwaitinfo(&set, &info) == SIGUSR1 && info.si_pid == child);
    kill(child, SIGTERM);
    while (!caught)
        continue;
    assert(status_of(child) == -SIGTERM);
}

CASE(a_fault_signal_is_sent) {
    signal(SIGABRT, catch);
    pid_t child = fork();
    while (child == 0 && !caught)
        usleep(1000);
    if (child == 0)
        _exit(0);
    assert(kill(child, SIGABRT) == 0 && status_of(child) == 0);
}

// A timeout must not fire before a slow child has had that much real time.
// options: -n 2
CASE(timeouts_keep_pace_with_a_child) {
    FILE *stream = popen("sleep 0.1; echo", "r");
    assert(poll(&(struct pollfd){fileno(stream), POLLIN, 0}, 1, 900) == 1 && pclose(stream) == 0);
}

// options: -n 2
CASE(polling_keeps_pace_with_a_child) {
    pid_t child;
    posix_spawnp(&child, "sleep", NULL, NULL, (char *[]){"sleep", "0.1", NULL}, environ);
    for (int tries = 0; waitpid(child, NULL, WNOHANG) == 0; tries++) {
        assert(tries < 500);
        usleep(10000);
    }
}

// A child that outlasts the patience is still awaited, within the program's own limit.
// options: -n 1 --patience 0.05
CASE(slow_child) {
    assert(system("sleep 0.3") == 0);
}
