// The clocks that a program sees, all of which follow the engine's.
#pragma once

#include "runtime/posix/system/call.h"

#include <time.h>

bool time_is_duration(const struct timespec *time);
bool time_is_deadline(clockid_t clock, const struct timespec *time);
bool time_is_clock(clockid_t clock);

INLINE bool time_is_processor_clock(clockid_t clock) {
    return clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
}

// Conversions. Anything so far off that it stands for "forever" is NEVER, and so is NULL.
uint64_t time_nanoseconds(const struct timespec *duration);
uint64_t time_after(const struct timespec *duration);
uint64_t time_deadline(clockid_t clock, const struct timespec *time);

struct timespec time_split(uint64_t nanoseconds);
struct timespec time_until(uint64_t deadline);

INLINE struct timespec time_of_timeval(struct timeval time) {
    return (struct timespec){time.tv_sec, time.tv_usec * 1000};
}

INLINE struct timeval time_to_timeval(struct timespec time) {
    return (struct timeval){time.tv_sec, time.tv_nsec / 1000};
}

call_handler time_query, time_resolution, time_sleep;
