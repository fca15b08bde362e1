#include "tool/regress/saved.h"

#include "tool/launch/scratch.h"
#include "tool/regress/likeness.h"
#include "tool/trace/store.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILES = 512, SPARE_BYTES = 16 << 20, SIZE_SLACK = 4 };

struct entry {
    const char *path;
    struct stat status;
};

static int newest_first(const void *first, const void *second) {
    const struct timespec *a = &((const struct entry *)first)->status.st_mtim;
    const struct timespec *b = &((const struct entry *)second)->status.st_mtim;
    return a->tv_sec != b->tv_sec ? order_of(b->tv_sec, a->tv_sec)
                                  : order_of(b->tv_nsec, a->tv_nsec);
}

static void clear_saved(void *element) {
    struct saved *saved = element;
    g_free(saved->path);
    trace_free(saved->trace);
}

GArray *saved_load(const char *folder, const struct target *target, uint64_t most_bytes,
                   bool *is_whole) {
    g_autoptr(GPtrArray) paths = trace_list(folder, target->command[0]);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct entry));
    for (guint i = 0; i < paths->len; i++) {
        struct entry entry = {.path = paths->pdata[i]};
        if (stat(entry.path, &entry.status) == 0 && S_ISREG(entry.status.st_mode))
            g_array_append_val(entries, entry);
    }
    g_array_sort(entries, newest_first);

    GArray *all = g_array_new(false, false, sizeof(struct saved));
    g_array_set_clear_func(all, clear_saved);
    *is_whole = true;
    for (guint i = 0; i < entries->len; i++) {
        const struct entry *entry = &g_array_index(entries, struct entry, i);
        if (i >= MOST_FILES || (uint64_t)entry->status.st_size > most_bytes) {
            *is_whole = false;
            continue;
        }
        most_bytes -= entry->status.st_size;
        struct trace *trace = trace_load(entry->path, NULL);
        if (!trace)
            continue;
        bool is_ours =
            g_strv_equal(trace_command(trace) + 1, (const char *const *)target->command + 1);
        g_array_append_val(all, ((struct saved){g_strdup(entry->path), trace, is_ours}));
    }
    return all;
}

static bool is_built_in(const char *folder, const struct trace *trace) {
    g_autofree char *home = g_path_get_dirname(trace_command(trace)[0]);
    return scratch_is_named(home, folder);
}

static bool ran_same_file(const struct trace *a, const struct trace *b) {
    return g_str_equal(trace_command(a)[0], trace_command(b)[0]) &&
           g_str_equal(a->directory, b->directory);
}

static bool gives_way(const char *folder, const struct saved *old, const struct trace *new) {
    const struct trace *trace = old->trace;
    bool both_built = is_built_in(folder, trace) && is_built_in(folder, new) &&
                      g_str_equal(trace->directory, new->directory);
    bool is_worth_more = trace->removals->len || (*new->doubt && !*trace->doubt);
    return old->is_ours && (both_built || ran_same_file(trace, new)) && !is_worth_more &&
           likeness_of_failures(trace, new);
}

static void remove_binary(const GArray *others, const struct trace *trace) {
    for (guint i = 0; i < others->len; i++) {
        const struct trace *other = g_array_index(others, struct saved, i).trace;
        if (other != trace && ran_same_file(other, trace))
            return;
    }
    g_autofree char *home = g_path_get_dirname(trace_command(trace)[0]);
    unlink(trace_command(trace)[0]);
    rmdir(home);
}

// A file that would say nothing new stays as it is, since it may be under version control.
static bool take_place(struct finding *finding, const struct saved *old) {
    bool is_repeat =
        ran_same_file(old->trace, finding->trace) && likeness_of_runs(old->trace, finding->trace);
    if (is_repeat ? unlink(finding->path) != 0 : rename(finding->path, old->path) != 0)
        return false;
    g_free(finding->path);
    finding->path = g_strdup(old->path);
    return true;
}

static bool is_reported(const struct summary *summary, const char *path) {
    for (guint i = 0; i < summary->findings->len; i++)
        if (!g_strcmp0(g_array_index(summary->findings, struct finding, i).path, path))
            return true;
    return false;
}

static uint64_t bytes_of_findings(const struct summary *summary) {
    uint64_t bytes = 0;
    for (guint i = 0; i < summary->findings->len; i++) {
        const char *path = g_array_index(summary->findings, struct finding, i).path;
        struct stat status;
        bytes += path && stat(path, &status) == 0 ? status.st_size : 0;
    }
    return bytes;
}

void saved_supersede(const char *folder, const struct target *target, bool is_seeded,
                     struct summary *summary) {
    uint64_t bytes = bytes_of_findings(summary);
    g_autoptr(GPtrArray) paths = bytes ? trace_list(folder, target->command[0]) : NULL;
    if (!paths || paths->len <= summary->findings->len)
        return;
    bool is_whole;
    g_autoptr(GArray) all = saved_load(folder, target, SPARE_BYTES + SIZE_SLACK * bytes, &is_whole);
    for (guint i = 0; i < summary->findings->len; i++) {
        struct finding *finding = &g_array_index(summary->findings, struct finding, i);
        for (guint j = 0; finding->path && j < all->len; j++) {
            const struct saved *old = &g_array_index(all, struct saved, j);
            if ((is_seeded && old->trace->seed != finding->trace->seed) ||
                !gives_way(folder, old, finding->trace) || is_reported(summary, old->path))
                continue;
            if (!take_place(finding, old))
                break;
            if (is_whole && is_built_in(folder, old->trace) &&
                !ran_same_file(old->trace, finding->trace))
                remove_binary(all, old->trace);
            g_array_remove_index(all, j);
            break;
        }
    }
}
