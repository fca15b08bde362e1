#include "tool/trace/store.h"

#include "tool/trace/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { LONGEST_STEM = 100 };

// A trace that is being written. Where the file system allows, it has no name until it is whole, so
// that nothing is left behind if Heddle is killed.
struct draft {
    FILE *stream;
    char *path;
    bool is_named;
};

// These three leave the cause of a failure in errno.
static bool open_draft(struct draft *draft, const char *folder) {
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return false;
    int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor >= 0) {
        draft->path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    } else {
        draft->path = g_build_filename(folder, ".draft-XXXXXX", NULL);
        descriptor = g_mkstemp_full(draft->path, O_WRONLY | O_CLOEXEC, 0666);
        draft->is_named = descriptor >= 0;
    }
    draft->stream = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    return draft->stream;
}

// Some file systems tell of a full disk only at fsync.
static bool fill(const struct draft *draft, const struct trace *trace) {
    trace_write(trace, draft->stream);
    return fflush(draft->stream) == 0 && !ferror(draft->stream) &&
           fsync(fileno(draft->stream)) == 0;
}

static char *stem_of(const char *program) {
    g_autofree char *name = g_path_get_basename(program);
    return g_strcanon(g_strndup(name, LONGEST_STEM), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.",
                      '_');
}

static char *publish(const struct draft *draft, const char *folder, const char *program) {
    g_autofree char *stem = stem_of(program);
    for (unsigned number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("%s-%u.trace", stem, number);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        // NFS has links and no exclusive rename; FAT has the reverse.
        if (linkat(AT_FDCWD, draft->path, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ||
            (errno != EEXIST && draft->is_named &&
             renameat2(AT_FDCWD, draft->path, AT_FDCWD, path, RENAME_NOREPLACE) == 0))
            return g_steal_pointer(&path);
        if (errno != EEXIST)
            return NULL;
    }
}

char *trace_save(const struct trace *trace, const char *folder, GError **error) {
    struct draft draft = {0};
    char *path = open_draft(&draft, folder) && fill(&draft, trace)
                     ? publish(&draft, folder, trace_command(trace)[0])
                     : NULL;
    if (!path)
        error_record(error, "cannot save the trace in %s: %s", folder, g_strerror(errno));
    if (draft.stream)
        fclose(draft.stream);
    if (draft.is_named)
        unlink(draft.path);
    g_free(draft.path);
    return path;
}

bool trace_replace(const struct trace *trace, const char *path, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = trace_save(trace, folder, error);
    if (!draft || rename(draft, path) == 0)
        return draft;
    error_record(error, "cannot replace %s: %s", path, g_strerror(errno));
    unlink(draft);
    return false;
}

GPtrArray *trace_list(const char *folder, const char *program) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *stem = stem_of(program);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        const char *rest = g_str_has_prefix(name, stem) ? name + strlen(stem) : "";
        if (*rest == '-' && g_str_equal(rest + 1 + strspn(rest + 1, G_CSET_DIGITS), ".trace"))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    return paths;
}

struct trace *trace_load(const char *path, GError **error) {
    FILE *stream = fopen(path, "re");
    if (!stream) {
        error_record(error, "cannot open %s: %s", path, g_strerror(errno));
        return NULL;
    }
    struct trace *trace = trace_read(stream, error);
    fclose(stream);
    if (!trace)
        g_prefix_error(error, "%s ", path);
    return trace;
}
