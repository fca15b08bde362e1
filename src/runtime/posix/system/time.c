#include "runtime/posix/system/time.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/stall.h"
#include "runtime/posix/thread/wait.h"

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>

enum {
    SECOND = 1000000000,
    UPTIME_SECONDS = 100000, // what the monotonic clocks start from
    FOREVER_SECONDS = 10 * 366 * 86400,
    TICK = SECOND / 100,  // of times(2)
    THREAD_CLOCK_BIT = 4, // in an id that also holds the thread's
};

// Negative ids name the processor time of a process or a thread.
bool time_is_clock(clockid_t clock) {
    return clock <= CLOCK_BOOTTIME_ALARM || clock == CLOCK_TAI;
}

static int64_t origin_of(clockid_t clock) {
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
    case CLOCK_TAI:
        return (int64_t)plan.model.epoch;
    case CLOCK_PROCESS_CPUTIME_ID:
    case CLOCK_THREAD_CPUTIME_ID:
        return 0;
    default:
        return clock < 0 ? 0 : UPTIME_SECONDS;
    }
}

static bool is_normal(const struct timespec *time) {
    return (unsigned long)time->tv_nsec < SECOND;
}

bool time_is_duration(const struct timespec *time) {
    return time->tv_sec >= 0 && is_normal(time);
}

bool time_is_deadline(clockid_t clock, const struct timespec *time) {
    return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && (!time || is_normal(time));
}

uint64_t time_nanoseconds(const struct timespec *duration) {
    if (!duration || duration->tv_sec > FOREVER_SECONDS)
        return NEVER;
    return duration->tv_sec * (uint64_t)SECOND + duration->tv_nsec;
}

uint64_t time_after(const struct timespec *duration) {
    uint64_t nanoseconds = time_nanoseconds(duration);
    return nanoseconds == NEVER ? NEVER : clock_after(nanoseconds);
}

uint64_t time_deadline(clockid_t clock, const struct timespec *time) {
    if (!time)
        return NEVER;
    if (time->tv_sec < origin_of(clock))
        return 0;
    uint64_t seconds = time->tv_sec - origin_of(clock);
    if (seconds > clock_now() / SECOND + FOREVER_SECONDS || seconds >= NEVER / SECOND)
        return NEVER;
    return seconds * SECOND + time->tv_nsec;
}

struct timespec time_split(uint64_t nanoseconds) {
    return (struct timespec){(time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND)};
}

struct timespec time_until(uint64_t deadline) {
    return time_split(deadline - lesser(deadline, clock_now()));
}

// A thread's own time counts from its first reading, and includes that of the others since.
static uint64_t processor_time(clockid_t clock, uintptr_t site) {
    clock_read(site);
    const struct worker *worker = clock == CLOCK_THREAD_CPUTIME_ID ? engine.current
                                  : clock < 0 && clock & THREAD_CLOCK_BIT
                                      ? worker_find(~(clock >> 3))
                                      : NULL;
    if (!worker || worker == workers)
        return clock_busy();
    uint64_t *origin = &thread_traits(worker)->clock_origin;
    *origin = *origin ? *origin : clock_busy() - 1;
    return clock_busy() - *origin;
}

static struct timespec read_clock(clockid_t clock, uintptr_t site) {
    if (time_is_processor_clock(clock))
        return time_split(processor_time(clock, site));
    struct timespec time = time_split(clock_read(site));
    time.tv_sec += origin_of(clock);
    return time;
}

static long get_time_of_day(struct timeval *time, struct timezone *zone, uintptr_t site) {
    if (time)
        *time = time_to_timeval(read_clock(CLOCK_REALTIME, site));
    if (zone)
        *zone = (struct timezone){0};
    return 0;
}

long time_query(struct call *call) {
    switch (call->number) {
    case SYS_clock_gettime:
        if (!time_is_clock((clockid_t)call->a))
            return -EINVAL;
        *(struct timespec *)call->b = read_clock((clockid_t)call->a, call->site);
        return 0;
    case SYS_gettimeofday:
        return get_time_of_day((struct timeval *)call->a, (struct timezone *)call->b, call->site);
    case SYS_time: {
        time_t seconds = read_clock(CLOCK_REALTIME, call->site).tv_sec;
        return call->a ? *(time_t *)call->a = seconds : seconds;
    }
    case SYS_times: {
        clock_t ticks = (clock_t)(clock_read(call->site) / TICK);
        if (call->a)
            *(struct tms *)call->a = (struct tms){.tms_utime = (clock_t)(clock_busy() / TICK)};
        return ticks + (clock_t)UPTIME_SECONDS * (SECOND / TICK);
    }
    default:
        *(struct rusage *)call->b = (struct rusage){
            .ru_utime = time_to_timeval(read_clock(CLOCK_PROCESS_CPUTIME_ID, call->site))};
        return 0;
    }
}

long time_resolution(struct call *call) {
    if ((clockid_t)call->a < 0)
        call->a = CLOCK_PROCESS_CPUTIME_ID;
    return call_pass(call);
}

long time_sleep(struct call *call) {
    bool has_clock = call->number == SYS_clock_nanosleep;
    clockid_t clock = has_clock ? (clockid_t)call->a : CLOCK_MONOTONIC;
    bool is_absolute = has_clock && call->b & TIMER_ABSTIME;
    const struct timespec *time = (const struct timespec *)(has_clock ? call->c : call->a);
    struct timespec *left = (struct timespec *)(has_clock ? call->d : call->b);
    if (!time)
        return -EFAULT;
    if (!time_is_clock(clock) || clock == CLOCK_THREAD_CPUTIME_ID || !time_is_duration(time))
        return -EINVAL;
    uint64_t deadline = is_absolute ? time_deadline(clock, time) : time_after(time);
    stall_suspect(OP_SLEEP);
    if (wait_until(&(struct wait){OP_SLEEP, 0, call->site, .kind = WAIT_INTERRUPTIBLE}, deadline) !=
        EINTR)
        return 0;
    if (left && !is_absolute)
        *left = deadline == NEVER ? *time : time_until(deadline);
    return -EINTR;
}

// These read the kernel's clock with no system call, so the guard never sees them.

EXPORT int clock_gettime(clockid_t clock, struct timespec *time) {
    return (int)call_return(SYSTEM_CALL(clock_gettime, clock, time));
}

EXPORT int gettimeofday(struct timeval *time, void *zone) {
    return (int)get_time_of_day(time, zone, CALLER);
}

EXPORT time_t time(time_t *result) {
    return SYSTEM_CALL(time, result);
}

EXPORT int timespec_get(struct timespec *time, int base) {
    if (base != TIME_UTC)
        return 0;
    *time = read_clock(CLOCK_REALTIME, CALLER);
    return base;
}

EXPORT clock_t clock(void) {
    return (clock_t)(processor_time(CLOCK_PROCESS_CPUTIME_ID, CALLER) / (SECOND / CLOCKS_PER_SEC));
}
