// The calls of stdio that lock a stream.
#include "runtime/engine/order.h"
#include "runtime/machine/libc.h"
#include "runtime/memory/access.h"
#include "runtime/memory/formats.h"
#include "runtime/memory/locked_calls.h"
#include "runtime/posix/io/descriptors.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// A program cannot read its captured output back, so the order of that makes no difference.
static bool is_captured(const FILE *stream) {
    return stream && stream->_fileno >= 0 &&
           descriptors_get(stream->_fileno).kind == DESCRIPTOR_OUTPUT;
}

static void enter(const FILE *stream, uintptr_t site) {
    if (!locked_calls_are_steps() || is_captured(stream))
        return;
    locked_calls_enter(stream, site);
    if (!stream) // fflush takes that for every stream
        engine_touch(0, ACCESS_ALL);
}

// <stdio.h> defines some of these names in line and redirects others, so they are given as labels.
#define FIXED(stream, result, name, parameters, arguments)                                         \
    EXPORT result locked_##name parameters __asm__(#name);                                         \
    result locked_##name parameters {                                                              \
        enter(stream, CALLER);                                                                     \
        return ((__typeof__(locked_##name) *)REAL_NAMED(#name))arguments;                          \
    }

static void check(const void *buffer, size_t size, enum effect kind, uintptr_t site) {
    if (size)
        access_check((uintptr_t)buffer, size, kind, site);
}

// A read is checked before the call, which may wake a thread that then reuses the buffer.
#define SENDER(stream, result, name, parameters, arguments, buffer, bytes)                         \
    EXPORT result locked_##name parameters __asm__(#name);                                         \
    result locked_##name parameters {                                                              \
        enter(stream, CALLER);                                                                     \
        if (UNLIKELY(memory_is_watched))                                                           \
            check(buffer, bytes, EFFECT_READ, CALLER);                                             \
        return ((__typeof__(locked_##name) *)REAL_NAMED(#name))arguments;                          \
    }

#define FILLER(stream, result, name, parameters, arguments, buffer, bytes)                         \
    EXPORT result locked_##name parameters __asm__(#name);                                         \
    result locked_##name parameters {                                                              \
        enter(stream, CALLER);                                                                     \
        result outcome = ((__typeof__(locked_##name) *)REAL_NAMED(#name))arguments;                \
        if (UNLIKELY(memory_is_watched))                                                           \
            check(buffer, bytes, EFFECT_WRITE, CALLER);                                            \
        return outcome;                                                                            \
    }

#define VARIADIC(prints, stream, name, parameters, listed, ...)                                    \
    EXPORT int locked_##name parameters __asm__(#name);                                            \
    int locked_##name parameters {                                                                 \
        enter(stream, CALLER);                                                                     \
        va_list list;                                                                              \
        va_start(list, format);                                                                    \
        if ((prints) && UNLIKELY(memory_is_watched))                                               \
            formats_check(format, list, CALLER);                                                   \
        int count = ((__typeof__(locked_##listed) *)REAL_NAMED(#listed))(__VA_ARGS__, list);       \
        va_end(list);                                                                              \
        return count;                                                                              \
    }
#define PRINTER(...) VARIADIC(true, __VA_ARGS__)
#define SCANNER(...) VARIADIC(false, __VA_ARGS__)

#include "runtime/memory/stream_calls.def"
