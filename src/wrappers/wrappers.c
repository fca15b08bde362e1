// What `heddle cc` links into every module: its stamp, and the functions to which the linker's
// --wrap sends calls of mem* and str*. Each announces just the bytes that decide its result, and
// calls the real one. Other modules' calls do not come here, so they cost and report nothing.
#include "wrappers/stamp.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

__attribute__((used, section(STAMP_SECTION), aligned(4))) static const struct stamp stamp = {
    {sizeof STAMP_OWNER, sizeof stamp.gap, 1},
    STAMP_OWNER,
    "a module was changed or left unchecked by heddle cc",
};

void __tsan_read_range_pc(const void *address, size_t size, void *site);
void __tsan_write_range_pc(const void *address, size_t size, void *site);

#define READS(address, size) __tsan_read_range_pc(address, size, __builtin_return_address(0))
#define WRITES(address, size) __tsan_write_range_pc(address, size, __builtin_return_address(0))

// They are weak, since a test may have wrappers of its own.
#define WRAPPED(name)                                                                              \
    __typeof__(name) __real_##name;                                                                \
    __attribute__((weak, section(WRAPPER_SECTION))) __typeof__(name) __wrap_##name;
#include "wrappers/wrapped.def"

#define HELPER static inline __attribute__((always_inline))

HELPER size_t size_of(const char *text) {
    return __real_strlen(text) + 1;
}

HELPER size_t size_within(const char *text, size_t limit) {
    size_t length = __real_strnlen(text, limit);
    return length + (length < limit);
}

// As far as `found`, or else `otherwise`.
#define READS_UP_TO(start, found, otherwise)                                                       \
    READS(start,                                                                                   \
          (found) ? (size_t)((const char *)(found) - (const char *)(start)) + 1 : (otherwise))

void *__wrap_memcpy(void *to, const void *from, size_t size) {
    READS(from, size);
    WRITES(to, size);
    return __real_memcpy(to, from, size);
}

void *__wrap_memmove(void *to, const void *from, size_t size) {
    READS(from, size);
    WRITES(to, size);
    return __real_memmove(to, from, size);
}

void *__wrap_mempcpy(void *to, const void *from, size_t size) {
    READS(from, size);
    WRITES(to, size);
    return __real_mempcpy(to, from, size);
}

void *__wrap_memset(void *to, int byte, size_t size) {
    WRITES(to, size);
    return __real_memset(to, byte, size);
}

// Clang calls these from version 16 on.
#define CLANG_HOOK(name)                                                                           \
    __attribute__((weak, alias("__wrap_" #name))) __typeof__(name) __tsan_##name
CLANG_HOOK(memcpy);
CLANG_HOOK(memmove);
CLANG_HOOK(memset);

void __wrap_bzero(void *to, size_t size) {
    WRITES(to, size);
    __real_bzero(to, size);
}

int __wrap_memcmp(const void *a, const void *b, size_t size) {
    READS(a, size);
    READS(b, size);
    return __real_memcmp(a, b, size);
}

__attribute__((alias("__wrap_memcmp"))) int __wrap_bcmp(const void *a, const void *b, size_t size);

void *__wrap_memchr(const void *bytes, int byte, size_t size) {
    void *found = __real_memchr(bytes, byte, size);
    READS_UP_TO(bytes, found, size);
    return found;
}

void *__wrap_memrchr(const void *bytes, int byte, size_t size) {
    char *found = __real_memrchr(bytes, byte, size);
    const char *first = found ? found : bytes;
    READS(first, (const char *)bytes + size - first);
    return found;
}

size_t __wrap_strlen(const char *text) {
    size_t size = size_of(text);
    READS(text, size);
    return size - 1;
}

size_t __wrap_strnlen(const char *text, size_t limit) {
    READS(text, size_within(text, limit));
    return __real_strnlen(text, limit);
}

char *__wrap_strcpy(char *to, const char *from) {
    size_t size = size_of(from);
    READS(from, size);
    WRITES(to, size);
    return __real_strcpy(to, from);
}

char *__wrap_stpcpy(char *to, const char *from) {
    size_t size = size_of(from);
    READS(from, size);
    WRITES(to, size);
    return __real_stpcpy(to, from);
}

char *__wrap_strncpy(char *to, const char *from, size_t size) {
    READS(from, size_within(from, size));
    WRITES(to, size);
    return __real_strncpy(to, from, size);
}

char *__wrap_strcat(char *to, const char *from) {
    size_t length = __real_strlen(to), size = size_of(from);
    READS(to, length);
    READS(from, size);
    WRITES(to + length, size);
    return __real_strcat(to, from);
}

char *__wrap_strncat(char *to, const char *from, size_t limit) {
    size_t length = __real_strlen(to);
    READS(to, length);
    READS(from, size_within(from, limit));
    WRITES(to + length, __real_strnlen(from, limit) + 1);
    return __real_strncat(to, from, limit);
}

char *__wrap_strdup(const char *text) {
    READS(text, size_of(text));
    return __real_strdup(text);
}

char *__wrap_strndup(const char *text, size_t limit) {
    READS(text, size_within(text, limit));
    return __real_strndup(text, limit);
}

HELPER void compares(const char *a, const char *b, size_t limit, bool folds) {
    size_t same = 0;
    while (same < limit && a[same] &&
           (folds ? tolower((unsigned char)a[same]) == tolower((unsigned char)b[same])
                  : a[same] == b[same]))
        same++;
    READS(a, same + (same < limit));
    READS(b, same + (same < limit));
}

int __wrap_strcmp(const char *a, const char *b) {
    compares(a, b, SIZE_MAX, false);
    return __real_strcmp(a, b);
}

int __wrap_strncmp(const char *a, const char *b, size_t limit) {
    compares(a, b, limit, false);
    return __real_strncmp(a, b, limit);
}

int __wrap_strcasecmp(const char *a, const char *b) {
    compares(a, b, SIZE_MAX, true);
    return __real_strcasecmp(a, b);
}

int __wrap_strncasecmp(const char *a, const char *b, size_t limit) {
    compares(a, b, limit, true);
    return __real_strncasecmp(a, b, limit);
}

char *__wrap_strchr(const char *text, int byte) {
    char *found = __real_strchr(text, byte);
    READS_UP_TO(text, found, size_of(text));
    return found;
}

char *__wrap_strrchr(const char *text, int byte) {
    READS(text, size_of(text));
    return __real_strrchr(text, byte);
}

char *__wrap_strpbrk(const char *text, const char *set) {
    char *found = __real_strpbrk(text, set);
    READS(set, size_of(set));
    READS_UP_TO(text, found, size_of(text));
    return found;
}

size_t __wrap_strspn(const char *text, const char *set) {
    size_t length = __real_strspn(text, set);
    READS(set, size_of(set));
    READS(text, length + 1);
    return length;
}

size_t __wrap_strcspn(const char *text, const char *set) {
    size_t length = __real_strcspn(text, set);
    READS(set, size_of(set));
    READS(text, length + 1);
    return length;
}

char *__wrap_strstr(const char *text, const char *part) {
    char *found = __real_strstr(text, part);
    size_t size = size_of(part);
    READS(part, size);
    READS(text, found ? found - text + size - 1 : size_of(text));
    return found;
}

__attribute__((format(printf, 2, 3))) int __wrap_sprintf(char *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsprintf(to, format, arguments);
    va_end(arguments);
    WRITES(to, length < 0 ? 0 : (size_t)length + 1);
    return length;
}

__attribute__((format(printf, 3, 4))) int __wrap_snprintf(char *to, size_t size, const char *format,
                                                          ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(to, size, format, arguments);
    va_end(arguments);
    WRITES(to, length < 0 ? 0 : (size_t)length < size ? (size_t)length + 1 : size);
    return length;
}
