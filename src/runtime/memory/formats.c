#include "runtime/memory/formats.h"

#include "runtime/memory/access.h"

#include <string.h>

// A width or a precision. It is negative if it is to be ignored.
static long take_number(const char **at, va_list *list) {
    if (**at == '*') {
        ++*at;
        return va_arg(*list, int);
    }
    long number = 0;
    for (; **at >= '0' && **at <= '9'; ++*at)
        number = lesser(number * 10 + (**at - '0'), INT32_MAX);
    return number;
}

static void check_string(const char *text, size_t limit, uintptr_t site) {
    if (!text || !limit)
        return;
    size_t length = strnlen(text, limit);
    access_check((uintptr_t)text, length + (length < limit), EFFECT_READ, site);
}

// `at` follows a percent sign. Returns what follows the conversion, or NULL to give up.
static const char *take_conversion(const char *at, va_list *list, uintptr_t site) {
    at += strspn(at, "-+ #0'");
    take_number(&at, list);
    long precision = -1;
    if (*at == '.') {
        at++;
        precision = take_number(&at, list);
    }
    size_t modifiers = strspn(at, "hljzt");
    at += modifiers;
    if (!*at || !strchr("%msdiouxXcpaAeEfFgG", *at))
        return NULL;
    if (*at == 's' && !modifiers)
        check_string(va_arg(*list, const char *), precision < 0 ? SIZE_MAX : (size_t)precision,
                     site);
    else if (strchr("aAeEfFgG", *at))
        (void)va_arg(*list, double); // NOLINT(bugprone-branch-clone): the types differ
    else if (!strchr("%m", *at))
        (void)va_arg(*list, long); // every integer and pointer takes a word
    return at + 1;
}

void formats_check(const char *format, va_list arguments, uintptr_t site) {
    va_list list;
    va_copy(list, arguments);
    for (const char *at = format; at && (at = strchr(at, '%'));)
        at = take_conversion(at + 1, &list, site);
    va_end(list);
}
