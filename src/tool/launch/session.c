#include "tool/launch/session.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DESCRIPTOR_LIMIT = 1024 };

static void *share(const char *name, size_t size, int *descriptor, GError **error) {
    void *memory = MAP_FAILED;
    *descriptor = memfd_create(name, MFD_CLOEXEC);
    if (*descriptor >= 0 && ftruncate(*descriptor, (off_t)size) == 0)
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, *descriptor, 0);
    if (memory != MAP_FAILED) {
        madvise(memory, size, MADV_DONTDUMP);
        return memory;
    }
    error_record(error, "cannot map memory to share with the program: %s (see ulimit -v)",
                 g_strerror(errno));
    if (*descriptor >= 0)
        close(*descriptor);
    return NULL;
}

static bool check_limits(GError **error) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    if (limit.rlim_cur < sizeof(struct job))
        return error_set(error, "the file size limit (ulimit -f) forbids Heddle's sparse memory");
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = MAX(limit.rlim_cur, DESCRIPTOR_LIMIT);
    return setrlimit(RLIMIT_NOFILE, &limit) == 0 ||
           error_set(error, "the limit on open files (ulimit -n) must allow %d", DESCRIPTOR_LIMIT);
}

struct session *session_open(struct target *target, const struct plan *plan, GError **error) {
    int descriptor;
    struct search *search =
        check_limits(error) ? share("heddle-search", sizeof *search, &descriptor, error) : NULL;
    if (!search)
        return NULL;
    search->plan = *plan;
    search->input_ended = plan->replay || plan->trials;
    search->answers = target->suppressions->len;
    struct session *session = g_new(struct session, 1);
    *session = (struct session){
        .target = target,
        .search = search,
        .descriptor = descriptor,
        .bell = eventfd(0, EFD_CLOEXEC),
        .input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0),
    };
    return session;
}

void session_close(struct session *session) {
    children_stop();
    for (uint32_t i = 0; i < session->launch_count; i++) {
        munmap(session->launches[i]->job, sizeof(struct job));
        close(session->launches[i]->descriptor);
        g_free(session->launches[i]);
    }
    munmap(session->search, sizeof *session->search);
    close(session->descriptor);
    close(session->bell);
    close(session->input);
    g_free(session);
}

struct launch *session_add(struct session *session, GError **error) {
    g_assert(session->launch_count < MAX_JOBS);
    int descriptor;
    struct job *job = share("heddle-job", sizeof *job, &descriptor, error);
    if (!job)
        return NULL;
    struct launch *launch = g_new(struct launch, 1);
    *launch = (struct launch){.session = session, .job = job, .descriptor = descriptor};
    return session->launches[session->launch_count++] = launch;
}

bool launch_install(const struct launch *launch) {
    const struct session *session = launch->session;
    // Containers may refuse. Addresses then vary, and traces do not depend on them.
    personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    struct rlimit core;
    getrlimit(RLIMIT_CORE, &core);
    core.rlim_cur = 0;
    setrlimit(RLIMIT_CORE, &core);
    return dup2(session->descriptor, CHANNEL_FD_SEARCH) >= 0 &&
           dup2(launch->descriptor, CHANNEL_FD_JOB) >= 0 &&
           dup2(session->input, CHANNEL_FD_INPUT) >= 0 &&
           dup2(session->target->spool, CHANNEL_FD_SPOOL) >= 0 &&
           dup2(session->bell, CHANNEL_FD_BELL) >= 0 &&
           dup2(session->target->runtime, CHANNEL_FD_RUNTIME) >= 0 &&
           chdir(session->target->directory) == 0;
}

static void become_program(void *context) {
    const struct launch *launch = context;
    const struct target *target = launch->session->target;
    environ = target->environment;
    for (char **setting = target_settings(target); *setting; setting++)
        putenv(*setting);
    if (launch_install(launch))
        execv(target->path, target->command);
}

bool launch_start(struct launch *launch, GError **error) {
    launch->job->state = JOB_LAUNCHED;
    return children_start(&launch->child, become_program, launch, error);
}

// The last line that a child printed, or else how it ended.
static char *last_words(const struct child *child) {
    g_autofree char *tail = g_strchomp(g_strndup(child->tail, child->tail_length));
    const char *newline = strrchr(tail, '\n');
    if (*tail)
        return g_strdup(newline ? newline + 1 : tail);
    if (WIFSIGNALED(child->status))
        return g_strdup(g_strsignal(WTERMSIG(child->status)));
    return g_strdup_printf("exit status %d", WEXITSTATUS(child->status));
}

bool launch_settle(struct launch *launch, GError **error) {
    struct target *target = launch->session->target;
    enum job_state state = launch->job->state;
    if (state == JOB_FINISHED || state == JOB_FAILED)
        return true;
    if (state == JOB_BROKEN)
        return error_set(error, "%.*s", MESSAGE_BYTES, launch->job->outcome.message);
    if (state == JOB_LAUNCHED && !target->binds_lazily) {
        // It may refer to a symbol that is missing and that it never calls.
        target->binds_lazily = true;
        return launch_start(launch, error);
    }
    g_autofree char *words = last_words(&launch->child);
    if (state == JOB_LAUNCHED)
        return error_set(error, "%s ended before Heddle could take control of it: %s",
                         target->command[0], words);
    return error_set(error, "the process that runs the schedules of %s ended unexpectedly: %s",
                     target->command[0], words);
}
