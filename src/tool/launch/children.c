#include "tool/launch/children.h"

#include "tool/base/clock.h"
#include "tool/launch/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_POLL_SECONDS = 3600, CHUNK_BYTES = 1 << 16, LAST_CHUNKS = 16 };

static GPtrArray *running; // of struct child
static int signals = -1;
static sigset_t original_mask;

bool children_prepare(void) {
    if (signals >= 0)
        return true;
    // SIGPIPE and SIGXFSZ are taken and dropped, so that the write which raised them just fails.
    static const int taken[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
    sigset_t mask;
    sigemptyset(&mask);
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++) {
        struct sigaction action;
        sigaction(taken[i], NULL, &action);
        if (taken[i] != SIGHUP || action.sa_handler != SIG_IGN) // as under nohup
            sigaddset(&mask, taken[i]);
    }
    signals = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals < 0)
        return false;
    sigprocmask(SIG_BLOCK, &mask, &original_mask);
    running = g_ptr_array_new();
    return true;
}

void children_restore_signals(void) {
    if (signals >= 0)
        sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

int children_empty_input(void) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    close(ends[1]);
    return ends[0];
}

static bool detach(pid_t parent, int output) {
    int input = children_empty_input();
    if (dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0 ||
        dup2(input, STDIN_FILENO) < 0 || !keeper_fork(parent))
        return false;
    signal(SIGTERM, SIG_DFL);
    children_restore_signals();
    return true;
}

bool children_start(struct child *child, void (*become)(void *), void *context, GError **error) {
    int ends[2];
    if (!children_prepare() || pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, "cannot start the program: %s", g_strerror(errno));
    pid_t parent = getpid(), pid = fork();
    if (pid == 0) {
        if (detach(parent, ends[1]))
            become(context);
        dprintf(STDERR_FILENO, "%s\n",
                errno == ENOENT ? "its interpreter or directory is missing" : strerror(errno));
        _exit(127);
    }
    if (pid < 0)
        error_record(error, "cannot start the program: %s", g_strerror(errno));
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return false;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *child = (struct child){.pid = pid, .output = ends[0], .echo = child->echo};
    g_ptr_array_add(running, child);
    return true;
}

static void close_output(struct child *child) {
    if (child->output >= 0)
        close(child->output);
    child->output = -1;
}

// Reads one chunk, and returns whether there was one.
static bool drain(struct child *child) {
    char chunk[CHUNK_BYTES];
    ssize_t length = child->output < 0 ? 0 : read(child->output, chunk, sizeof chunk);
    if (length == 0)
        close_output(child);
    if (length <= 0)
        return false;
    if (child->echo)
        child->echo(chunk, length);
    size_t fresh = MIN((size_t)length, sizeof child->tail);
    size_t kept = MIN(child->tail_length, sizeof child->tail - fresh);
    memmove(child->tail, child->tail + child->tail_length - kept, kept);
    memcpy(child->tail + kept, chunk + length - fresh, fresh);
    child->tail_length = kept + fresh;
    return true;
}

// Collects every process that has ended. Returns whether a child was one.
static bool reap(void) {
    bool found = false;
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        for (guint i = 0; i < running->len; i++) {
            struct child *child = running->pdata[i];
            if (child->pid != pid)
                continue;
            // A process that its keeper may not kill can keep the pipe full for ever.
            for (int chunks = 0; chunks < LAST_CHUNKS && drain(child); chunks++)
                continue;
            close_output(child);
            child->pid = 0;
            child->status = status;
            g_ptr_array_remove_index_fast(running, i);
            found = true;
            break;
        }
    }
    return found;
}

static bool take_interrupt(void) {
    bool interrupted = false;
    for (struct signalfd_siginfo taken; read(signals, &taken, sizeof taken) > 0;)
        interrupted |=
            taken.ssi_signo == SIGINT || taken.ssi_signo == SIGTERM || taken.ssi_signo == SIGHUP;
    return interrupted;
}

enum wakeup children_wait(int bell, double deadline) {
    enum { SIGNALS, BELL, OUTPUTS };
    g_autofree struct pollfd *watched = g_new(struct pollfd, OUTPUTS + running->len);
    for (;;) {
        if (take_interrupt())
            return WAKEUP_INTERRUPT;
        if (reap())
            return WAKEUP_EXIT;
        double left = deadline - clock_now();
        if (left <= 0)
            return WAKEUP_DEADLINE;
        watched[SIGNALS] = (struct pollfd){.fd = signals, .events = POLLIN};
        watched[BELL] = (struct pollfd){.fd = bell, .events = POLLIN};
        for (guint i = 0; i < running->len; i++) {
            const struct child *child = running->pdata[i];
            watched[OUTPUTS + i] = (struct pollfd){.fd = child->output, .events = POLLIN};
        }
        poll(watched, OUTPUTS + running->len, (int)(MIN(left, LONGEST_POLL_SECONDS) * 1000) + 1);
        for (guint i = 0; i < running->len; i++)
            if (watched[OUTPUTS + i].revents)
                drain(running->pdata[i]);
        if (watched[BELL].revents)
            return WAKEUP_BELL;
    }
}

void children_stop(void) {
    for (guint i = 0; running && i < running->len; i++) {
        const struct child *child = running->pdata[i];
        kill(child->pid, SIGTERM);
        kill(child->pid, SIGCONT);
    }
    while (running && running->len)
        children_wait(-1, INFINITY);
}
