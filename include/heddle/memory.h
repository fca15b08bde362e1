// Annotations for code whose memory accesses Heddle does not see. Natively they do nothing.
#pragma once

#include <heddle/heddle.h>

// The next call reads, or writes, an object that is not thread-safe. If two threads can stand at
// such calls on one object at once, and either writes, the test fails. The program need not be
// instrumented.
//
//     HEDDLE_WRITES(table), g_hash_table_insert(table, key, value);
#define HEDDLE_READS(object) heddle_use(object, false, #object)
#define HEDDLE_WRITES(object) heddle_use(object, true, #object)

HEDDLE_API void heddle_use(const void *object, bool writes, const char *name);

// Leaves a function without instrumentation: its accesses are neither checked nor steps.
#if __has_attribute(disable_sanitizer_instrumentation)
#define HEDDLE_UNINSTRUMENTED __attribute__((disable_sanitizer_instrumentation, noinline))
#else
#define HEDDLE_UNINSTRUMENTED __attribute__((no_sanitize_thread, noinline))
#endif
