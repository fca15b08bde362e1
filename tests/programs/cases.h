// Several small programs in one file. `CASE(name) { ... }` is one, which its name as argument runs.
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct test_case {
    const char *name;
    void (*body)(void);
};

extern const struct test_case __start_test_cases[], __stop_test_cases[];

#define CASE(name)                                                                                 \
    static void case_##name(void);                                                                 \
    static const struct test_case entry_##name                                                     \
        __attribute__((used, section("test_cases"))) = {#name, case_##name};                       \
    static void case_##name(void)

static inline pthread_t spawn(void *(*routine)(void *), void *argument) {
    pthread_t thread;
    assert(pthread_create(&thread, NULL, routine, argument) == 0);
    return thread;
}

static inline void *join(pthread_t thread) {
    void *result;
    assert(pthread_join(thread, &result) == 0);
    return result;
}

// Runs a routine on two threads at once.
static inline void run_pair(void *(*routine)(void *)) {
    pthread_t first = spawn(routine, NULL), second = spawn(routine, &first);
    join(first);
    join(second);
}

static inline struct timespec from_now(clockid_t clock, time_t seconds) {
    struct timespec time;
    clock_gettime(clock, &time);
    time.tv_sec += seconds;
    return time;
}

static inline double seconds_now(void) {
    struct timespec time = from_now(CLOCK_MONOTONIC, 0);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int count, char **arguments) {
    for (const struct test_case *each = __start_test_cases; each < __stop_test_cases; each++) {
        if (count > 1 && strcmp(each->name, arguments[1]) == 0) {
            each->body();
            return 0;
        }
    }
    return 2;
}
