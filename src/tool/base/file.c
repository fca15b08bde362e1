#include "tool/base/file.h"

#include <errno.h>
#include <stdio.h>

bool file_write(const char *path, const char *text, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    FILE *stream = g_mkdir_with_parents(folder, 0777) == 0 ? fopen(path, "we") : NULL;
    bool written = stream && fputs(text, stream) != EOF;
    if (stream)
        written &= fclose(stream) == 0;
    return written || error_set(error, "cannot write %s: %s", path, g_strerror(errno));
}
