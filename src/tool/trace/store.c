#include "tool/trace/store.h"

#include "tool/trace/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { LONGEST_STEM = 100 };

// These two leave the cause of a failure in errno.
static bool write_and_close(const struct trace *trace, int descriptor) {
    FILE *stream = fdopen(descriptor, "w");
    if (!stream)
        return false;
    trace_write(trace, stream);
    bool written = !ferror(stream);
    return fclose(stream) == 0 && written;
}

static char *publish(const char *draft, const char *folder, const char *program) {
    g_autofree char *stem = g_path_get_basename(program);
    g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.", '_');
    for (unsigned number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("%.*s-%u.trace", LONGEST_STEM, stem, number);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        // NFS has links and no exclusive rename; FAT has the reverse.
        if (renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0 ||
            (errno == EINVAL && link(draft, path) == 0))
            return g_steal_pointer(&path);
        if (errno != EEXIST)
            return NULL;
    }
}

char *trace_save(const struct trace *trace, const char *folder, GError **error) {
    g_autofree char *draft = g_build_filename(folder, ".draft-XXXXXX", NULL);
    int descriptor = g_mkdir_with_parents(folder, 0777) == 0
                         ? g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666)
                         : -1;
    char *path = descriptor >= 0 && write_and_close(trace, descriptor)
                     ? publish(draft, folder, trace_command(trace)[0])
                     : NULL;
    if (!path)
        error_record(error, "cannot save the trace in %s: %s", folder, g_strerror(errno));
    if (descriptor >= 0)
        unlink(draft);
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
