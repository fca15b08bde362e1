#include "tool/base/file.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>

bool file_write(const char *path, const char *text, GError **error) {
    if (g_str_equal(path, "-"))
        return (fputs(text, stdout) != EOF && fflush(stdout) == 0) ||
               error_set(error, "cannot write standard output: %s", g_strerror(errno));
    g_autofree char *folder = g_path_get_dirname(path);
    FILE *stream = g_mkdir_with_parents(folder, 0777) == 0 ? fopen(path, "we") : NULL;
    bool written = stream && fputs(text, stream) != EOF;
    if (stream)
        written &= fclose(stream) == 0;
    return written || error_set(error, "cannot write %s: %s", path, g_strerror(errno));
}

bool file_is_program(const char *path) {
    FILE *stream = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!stream)
        return false;
    char start[SELFMAG + 1];
    start[fread(start, 1, SELFMAG, stream)] = '\0';
    fclose(stream);
    return g_str_equal(start, ELFMAG) || g_str_has_prefix(start, "#!");
}
