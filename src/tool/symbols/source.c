#include "tool/symbols/source.h"

#include <sys/stat.h>
#include <xxhash.h>

enum { LARGEST_BYTES = 64 << 20 };

GPtrArray *source_read(const char *path) {
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    struct stat status;
    g_autofree char *text = NULL;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size ||
        status.st_size > LARGEST_BYTES || !g_file_get_contents(path, &text, NULL, NULL))
        return lines;
    for (const char *next = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0); *next;) {
        size_t length = strcspn(next, "\n");
        g_ptr_array_add(lines, g_strchomp(g_strndup(next, length)));
        next += length + (next[length] == '\n');
    }
    return lines;
}

const char *source_line(const GPtrArray *lines, uint32_t number) {
    return number - 1 < lines->len ? lines->pdata[number - 1] : "";
}

uint64_t source_hash(const GPtrArray *lines) {
    uint64_t hash = 0;
    for (guint i = 0; i < lines->len; i++)
        hash = XXH3_64bits_withSeed(lines->pdata[i], strlen(lines->pdata[i]), hash);
    return hash;
}
