#include "tool/base/home.h"

#include <glib.h>

char *home_path(const char *relative) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(self ? self : "/", "../..", relative, NULL);
    return g_canonicalize_filename(path, NULL);
}
