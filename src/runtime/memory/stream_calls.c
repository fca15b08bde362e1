// The calls of stdio that lock a stream.
#include "runtime/engine/order.h"
#include "runtime/machine/libc.h"
#include "runtime/memory/locked_calls.h"
#include "runtime/posix/io/descriptors.h"

#include <stdarg.h>
#include <stdio.h>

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

#define VARIADIC(stream, name, parameters, listed, ...)                                            \
    EXPORT int locked_##name parameters __asm__(#name);                                            \
    int locked_##name parameters {                                                                 \
        enter(stream, CALLER);                                                                     \
        va_list list;                                                                              \
        va_start(list, format);                                                                    \
        int count = ((__typeof__(locked_##listed) *)REAL_NAMED(#listed))(__VA_ARGS__, list);       \
        va_end(list);                                                                              \
        return count;                                                                              \
    }

#include "runtime/memory/stream_calls.def"
