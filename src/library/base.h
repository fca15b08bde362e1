// What every file of the library uses.
#pragma once

#include "library/service.h"

// Under test every worker has storage of its own; natively it lasts only while a worker runs.
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define UNUSED __attribute__((unused))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

_Noreturn void fail_at(enum heddle_failure kind, const char *file, int line, const char *format,
                       ...) __attribute__((format(printf, 4, 5)));

#define fail_misuse(...) fail_at(HEDDLE_FAILURE_MISUSE, NULL, 0, __VA_ARGS__)

// malloc and realloc, for which running out of memory is a failure.
void *allocate(size_t bytes) __attribute__((malloc, returns_nonnull));
void *reallocate(void *block, size_t bytes) __attribute__((returns_nonnull));

// Starts a detached thread, or fails.
void start_thread(void *(*routine)(void *));
