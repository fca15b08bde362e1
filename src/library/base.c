#include "library/base.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_BYTES = 1024 };

void fail_at(enum heddle_failure kind, const char *file, int line, const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    heddle_worker_fail(kind, file, line, message);
}

void heddle_fail(const char *file, int line, const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fail_at(HEDDLE_FAILURE_ASSERTION, file, line, "assertion failed: %s", message);
}

static void *checked(void *block, size_t bytes) {
    if (!block)
        fail_at(HEDDLE_FAILURE_CRASH, NULL, 0, "out of memory for %zu bytes", bytes);
    return block;
}

void *allocate(size_t bytes) {
    return checked(malloc(bytes), bytes);
}

void *reallocate(void *block, size_t bytes) {
    return checked(realloc(block, bytes), bytes);
}

void start_thread(void *(*routine)(void *)) {
    pthread_t thread;
    int error = pthread_create(&thread, NULL, routine, NULL);
    if (error)
        fail_at(HEDDLE_FAILURE_CRASH, NULL, 0, "cannot create a thread: %s", strerror(error));
    pthread_detach(thread);
}
