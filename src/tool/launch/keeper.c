#include "tool/launch/keeper.h"

#include <glib.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// A session of its own puts a process beyond signals that are sent to its parent's group.
static bool follow(pid_t parent, int signal_at_its_death) {
    setsid();
    prctl(PR_SET_PDEATHSIG, signal_at_its_death);
    return getppid() == parent;
}

// Returns the program's status.
static int await_end(pid_t program) {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    for (;;) {
        if (sigwaitinfo(&awaited, NULL) == SIGTERM)
            kill(program, SIGKILL);
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == program)
                return status;
    }
}

// Each death hands its own children to the keeper, so it takes a round for each generation. Parents
// go first, and so never see a child die and take that for a failure.
static bool kill_generation(void) {
    g_autofree char *list = NULL;
    if (waitpid(-1, NULL, WNOHANG) < 0 ||
        !g_file_get_contents("/proc/thread-self/children", &list, NULL, NULL))
        return false;
    g_autoptr(GArray) killed = g_array_new(false, false, sizeof(pid_t));
    char *next = list;
    for (pid_t pid; (pid = (pid_t)g_ascii_strtoll(next, &next, 10)) > 0;)
        if (kill(pid, SIGKILL) == 0)
            g_array_append_val(killed, pid);
    for (guint i = 0; i < killed->len; i++)
        waitpid(g_array_index(killed, pid_t, i), NULL, 0);
    return killed->len;
}

static _Noreturn void end_like(int status) {
    if (WIFSIGNALED(status)) {
        sigset_t none;
        sigemptyset(&none);
        prctl(PR_SET_DUMPABLE, 0);
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
        sigprocmask(SIG_SETMASK, &none, NULL);
    }
    _exit(WEXITSTATUS(status));
}

bool keeper_fork(pid_t parent) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_NAME, "keeper"); // so that it outlasts `killall -9 heddle`
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (!follow(parent, SIGTERM))
        return false;
    pid_t keeper = getpid(), program = fork();
    if (program <= 0)
        return program == 0 && follow(keeper, SIGKILL);
    int status = await_end(program);
    while (kill_generation())
        continue;
    end_like(status);
}
