#include "tool/symbols/demangle.h"

#include "tool/base/text.h"

#include <glib.h>
#include <stdbool.h>

// From the C++ ABI, which has no C header.
char *cxa_demangle(const char *symbol, char *buffer, size_t *length,
                   int *status) __asm__("__cxa_demangle");

// The length of the "operator<<" or "operator()" at `text`, whose brackets are not brackets.
static size_t operator_length(const char *text) {
    if (!g_str_has_prefix(text, "operator"))
        return 0;
    size_t length = strlen("operator");
    if (g_str_has_prefix(text + length, "()") || g_str_has_prefix(text + length, "[]"))
        return length + 2;
    return length + (text[length] == ' ' ? 1 : strspn(text + length, "<>=-"));
}

// Rust mangles as C++ does, with escapes of its own and a hash at the end.
static void tidy_rust(GString *name) {
    enum { HASH_LENGTH = sizeof "::h0123456789abcdef" - 1 };
    const char *hash = name->str + name->len - MIN(name->len, HASH_LENGTH);
    if (g_str_has_prefix(hash, "::h") && strspn(hash + 3, "0123456789abcdef") == HASH_LENGTH - 3)
        g_string_truncate(name, name->len - HASH_LENGTH);
    g_string_replace(name, "_$u7b$$u7b$closure$u7d$$u7d$", "{{closure}}", 0);
}

// Drops the return type, template arguments, parameters and qualifiers.
static const char *shorten(const char *full) {
    g_autoptr(GString) source = g_string_new(full);
    g_string_replace(source, "(anonymous namespace)::", "", 0);
    g_string_replace(source, ") const", ")", 0);
    g_autoptr(GString) name = g_string_new(NULL);
    int depth = 0;
    for (const char *next = source->str; *next;) {
        size_t length = operator_length(next);
        bool kept = depth == 0;
        if (!length) {
            length = 1;
            depth += (strchr("<([", *next) != NULL) - (strchr(">)]", *next) != NULL);
            kept &= depth == 0 && !strchr(" &", *next);
            if (depth == 0 && *next == ' ' && !strchr("<&", next[1]))
                g_string_truncate(name, 0);
        }
        if (kept)
            g_string_append_len(name, next, (gssize)length);
        next += length;
    }
    g_string_replace(name, "}::operator()", "}", 0);
    tidy_rust(name);
    return text_intern(name->len ? name->str : full);
}

const char *demangle(const char *symbol) {
    g_autofree char *bare = g_strndup(symbol, strcspn(symbol, ".@"));
    g_autofree char *full =
        g_str_has_prefix(bare, "_Z") ? cxa_demangle(bare, NULL, NULL, NULL) : NULL;
    return full ? shorten(full) : text_intern(bare);
}
