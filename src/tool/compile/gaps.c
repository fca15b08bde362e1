#include "tool/compile/gaps.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>

// An attribute that turns instrumentation off, or else an asm statement with operands. Strings are
// passed over, and a line marker may come anywhere.
static const char PATTERN[] =
    "(?(DEFINE) (?<string> \" (?:[^\"\\\\\\n]|\\\\.)*+ \" ) (?<space> (?:\\s|^\\#.*)*+ )"
    "           (?<inside> (?: (?&string) | [^()\"]++ | \\( (?&inside) \\) )*+ ) )"
    "(?&string) (*SKIP)(*FAIL)"
    "| \\b _*+ (?: no_sanitize_thread | disable_sanitizer_instrumentation"
    "          | no_sanitize _*+ (?&space) \\( [^)]* \\b(?:thread|all)\\b )"
    "| \\b _*+ asm _*+ (?: (?&space) \\w++ )*+ (?&space) \\("
    "  (?<code> (?: (?&space) (?&string) )++ ) (?&space) : (?<operands> (?&inside) )";

// Assembly that only waits, fences or keeps the compiler from moving things accesses no memory.
static bool accesses_memory(const char *code, const char *operands) {
    return g_regex_match_simple("\"(memory|[=+&]*[a-zA-Z,]*[mgoV][a-zA-Z,]*)\"", operands, 0, 0) &&
           !g_regex_match_simple(
               "^([\\s\";]|\\\\[nt]|^#.*|pause|rep|nop|[lms]fence|rdtscp?|cpuid)*\\z", code,
               G_REGEX_MULTILINE | G_REGEX_ANCHORED | G_REGEX_RAW, 0);
}

// The file and line of a place in the text, from the marker before it: # 12 "queue.h" 2
static char *find_file(const char *text, const char *place, unsigned long *line) {
    for (*line = 0; place > text; place--) {
        if (place[-1] != '\n')
            continue;
        if (g_str_has_prefix(place, "# ") && g_ascii_isdigit(place[2]))
            break;
        ++*line;
    }
    char *name;
    unsigned long first = g_str_has_prefix(place, "# ") ? strtoul(place + 2, &name, 10) : 0;
    if (!first || !g_str_has_prefix(name, " \""))
        return NULL;
    *line += first - 1;
    return g_strndup(name + 2, strcspn(name + 2, "\"\n"));
}

// The compilers' own headers are full of assembly for instructions that nobody calls.
static bool is_compilers(const char *file) {
    return strstr(file, "/lib/gcc/") || strstr(file, "/lib/clang/");
}

char *gaps_find(const char *name, const char *text) {
    g_autofree char *base = g_path_get_basename(name);
    if (!text)
        return g_strdup_printf("the source '%s' could not be read twice, to be checked", base);
    g_autoptr(GRegex) regex = g_regex_new(
        PATTERN, G_REGEX_EXTENDED | G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) error = NULL;
    for (g_regex_match_full(regex, text, -1, 0, 0, &match, &error); g_match_info_matches(match);
         g_match_info_next(match, &error)) {
        g_autofree char *code = g_match_info_fetch_named(match, "code");
        g_autofree char *operands = g_match_info_fetch_named(match, "operands");
        bool is_assembly = code && *code;
        if (is_assembly && !accesses_memory(code, operands))
            continue;
        int offset;
        unsigned long line;
        g_match_info_fetch_pos(match, 0, &offset, NULL);
        g_autofree char *file = find_file(text, text + offset, &line);
        if (file && is_compilers(file))
            continue;
        g_autofree char *place = file ? g_path_get_basename(file) : g_strdup(base);
        return g_strdup_printf(is_assembly ? "the assembly at %s:%lu is not instrumented"
                                           : "the function at %s:%lu is not instrumented",
                               place, line);
    }
    return error ? g_strdup_printf("the source '%s' could not be checked", base) : NULL;
}
