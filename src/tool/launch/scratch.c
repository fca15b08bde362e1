#include "tool/launch/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place) {
    remove(path);
    return 0;
}

static _Noreturn void be_janitor(const char *path, int leash) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_NAME, "janitor");
    char keep;
    if (read(leash, &keep, 1) == 0)
        nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    _exit(0);
}

struct scratch *scratch_open(const char *parent) {
    int ends[2];
    if (g_mkdir_with_parents(parent, 0777) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    // The janitor must be there before the folder is, so the name is one that nobody else can have.
    g_autofree char *name = g_strdup_printf("build-%08x%08x", g_random_int(), g_random_int());
    struct scratch *scratch = g_new(struct scratch, 1);
    *scratch = (struct scratch){g_build_filename(parent, name, NULL), .leash = ends[0]};
    scratch->janitor = fork();
    if (scratch->janitor == 0) {
        close(scratch->leash);
        be_janitor(scratch->path, ends[1]);
    }
    close(ends[1]);
    if (scratch->janitor > 0 && setpgid(scratch->janitor, 0) == 0 &&
        mkdir(scratch->path, 0777) == 0)
        return scratch;
    int cause = errno;
    scratch_keep(scratch);
    scratch_close(scratch);
    errno = cause;
    return NULL;
}

void scratch_keep(struct scratch *scratch) {
    send(scratch->leash, "k", 1, MSG_NOSIGNAL);
}

void scratch_close(struct scratch *scratch) {
    close(scratch->leash);
    if (scratch->janitor > 0)
        waitpid(scratch->janitor, NULL, 0);
    g_free(scratch->path);
    g_free(scratch);
}

bool scratch_is_named(const char *path, const char *parent) {
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *expected = g_build_filename(parent, name, NULL);
    return g_str_equal(path, expected) && g_regex_match_simple("^build-[0-9a-f]{16}$", name, 0, 0);
}
