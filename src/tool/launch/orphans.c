#include "tool/launch/orphans.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static GHashTable *inherited; // of process ids

static pid_t parent_of(pid_t pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *status = NULL;
    if (!g_file_get_contents(path, &status, NULL, NULL))
        return 0;
    const char *name_end = strrchr(status, ')');
    return name_end ? (pid_t)g_ascii_strtoll(name_end + strlen(") S"), NULL, 10) : 0;
}

static GHashTable *list_children(void) {
    GHashTable *children = g_hash_table_new(NULL, NULL);
    siginfo_t any;
    if (waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) != 0)
        return children;
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)g_ascii_strtoll(name, NULL, 10);
        if (pid > 0 && parent_of(pid) == getpid())
            g_hash_table_add(children, GINT_TO_POINTER(pid));
    }
    return children;
}

void orphans_adopt(void) {
    inherited = list_children();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void orphans_kill(void) {
    // Each death hands its own children to this process, so repeat until a round finds nobody.
    for (bool found = true; found;) {
        found = false;
        g_autoptr(GHashTable) children = list_children();
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, children);
        for (void *key; g_hash_table_iter_next(&iterator, &key, NULL);) {
            pid_t pid = GPOINTER_TO_INT(key);
            // Every launch has a session of its own, and no process can come back to this one.
            bool ours = !g_hash_table_contains(inherited, key) && getsid(pid) != getsid(0);
            if (ours && kill(pid, SIGKILL) == 0)
                found |= waitpid(pid, NULL, 0) == pid;
        }
    }
}
