#include "tool/base/text.h"

#include <string.h>

enum { LONGEST_CHARACTER = 4, LONGEST_SUGGESTION = 64 };

static const gunichar INVALID = (gunichar)-1, INCOMPLETE = (gunichar)-2;

static bool is_shown(gunichar character) {
    if (character == INVALID || character == INCOMPLETE)
        return false;
    bool reorders = (character >= 0x202a && character <= 0x202e) ||
                    (character >= 0x2066 && character <= 0x2069);
    if (character == 0xfffe || character == 0xffff) // which XML forbids
        return false;
    return character == '\n' || character == '\t' || !(g_unichar_iscntrl(character) || reorders);
}

size_t text_append_safe(GString *out, const char *bytes, size_t length, bool more) {
    size_t taken = 0;
    while (taken < length) {
        const char *next = bytes + taken;
        size_t left = length - taken;
        gunichar character = *next ? g_utf8_get_char_validated(next, (gssize)left) : 0;
        if (more && character == INCOMPLETE && left < LONGEST_CHARACTER)
            break;
        if (is_shown(character)) {
            g_string_append_unichar(out, character);
            taken += g_utf8_next_char(next) - next;
            continue;
        }
        bool ends_line = character == '\r' && left > 1 && next[1] == '\n';
        if (!ends_line)
            g_string_append_printf(out, "\\x%02x", (unsigned char)*next);
        taken++;
    }
    return taken;
}

// g_intern_string leaks its whole table every 2,048 strings, which for a long run is gigabytes.
const char *text_intern(const char *text) {
    static GStringChunk *strings;
    if (!strings)
        strings = g_string_chunk_new(1 << 16);
    return text ? g_string_chunk_insert_const(strings, text) : NULL;
}

char *text_line(const char *text, size_t width) {
    GString *line = g_string_new(NULL);
    text_append_safe(line, text, strlen(text), false);
    g_strdelimit(line->str, "\n\t", ' ');
    if ((size_t)g_utf8_strlen(line->str, -1) > width) {
        const char *end = g_utf8_offset_to_pointer(line->str, (glong)MAX(width, 3) - 3);
        g_string_append(g_string_truncate(line, end - line->str), "...");
    }
    return g_string_free(line, false);
}

static void append_word(GString *out, const char *word) {
    g_autofree char *shown = text_line(word, SIZE_MAX);
    if (*word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=/.,:@%")]) {
        g_string_append(out, word);
    } else if (g_str_equal(shown, word)) {
        g_autofree char *quoted = g_shell_quote(word);
        g_string_append(out, quoted);
    } else {
        g_autofree char *escaped = g_strescape(word, NULL);
        g_autoptr(GString) body = g_string_new(escaped);
        g_string_replace(body, "'", "\\'", 0);
        g_string_append_printf(out, "$'%s'", body->str);
    }
}

char *text_command(const char *const *words) {
    GString *command = g_string_new(NULL);
    for (; *words; words++) {
        if (command->len)
            g_string_append_c(command, ' ');
        append_word(command, *words);
    }
    return g_string_free(command, false);
}

// Insertions, deletions, changes and swaps of neighbours.
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strnlen(a, LONGEST_SUGGESTION), columns = strnlen(b, LONGEST_SUGGESTION);
    size_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1] = {0};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *text_nearest(const char *word, const char *const *candidates, size_t count) {
    const char *nearest = NULL;
    size_t least = strlen(word) / 3 + 2;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(word, candidates[i]);
        if (distance < least) {
            least = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}

const char *text_format_count(char buffer[static TEXT_COUNT_BYTES], uint64_t count) {
    char *first = buffer + TEXT_COUNT_BYTES - 1;
    *first = '\0';
    for (int digits = 0; count || !digits; digits++, count /= 10) {
        if (digits && digits % 3 == 0)
            *--first = ',';
        *--first = (char)('0' + count % 10);
    }
    return first;
}

const char *text_format_magnitude(char buffer[static TEXT_COUNT_BYTES], double estimate) {
    g_snprintf(buffer, TEXT_COUNT_BYTES, "%.2g", estimate);
    return estimate < 1e12 ? text_format_count(buffer, (uint64_t)g_strtod(buffer, NULL)) : buffer;
}
