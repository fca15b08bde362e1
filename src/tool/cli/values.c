#include "tool/cli/values.h"

#include "tool/base/text.h"

#include <inttypes.h>

enum { MOST_LISTED = 16 };

bool value_integer(const char *text, uint64_t low, uint64_t high, uint64_t *value, GError **error) {
    return g_ascii_string_to_unsigned(text, 10, low, high, value, NULL) ||
           error_set(error, "expected a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                     low, high, text);
}

bool value_real(const char *text, double low, double high, double *value, GError **error) {
    char *end;
    *value = g_ascii_strtod(text, &end);
    return (end != text && !*end && *value >= low && *value <= high) ||
           error_set(error, "expected a number from %.10g to %.10g, not '%s'", low, high, text);
}

bool value_word(const char *text, const char *words, uint64_t *value, GError **error) {
    g_auto(GStrv) choices = g_strsplit(words, "|", -1);
    for (*value = 0; choices[*value]; ++*value)
        if (g_str_equal(text, choices[*value]))
            return true;
    g_autofree char *list = g_strjoinv(" or ", choices);
    return error_set(error, "expected %s, not '%s'", list, text);
}

void value_unknown(const char *thing, const char *word, const GPtrArray *names, GError **error) {
    const char *nearest = text_nearest(word, (const char *const *)names->pdata, names->len);
    g_autoptr(GString) hint = g_string_new(NULL);
    if (nearest)
        g_string_printf(hint, "; did you mean '%s'?", nearest);
    else if (!names->len || names->len > MOST_LISTED)
        g_string_assign(hint, " (see --help)");
    else
        for (guint i = 0; i < names->len; i++)
            g_string_append_printf(hint, "%s%s", i ? ", " : "; choose from ",
                                   (const char *)names->pdata[i]);
    error_record(error, "unknown %s '%s'%s", thing, word, hint->str);
}
