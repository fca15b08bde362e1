#include "runtime/posix/system/timers.h"

#include "runtime/engine/clock.h"
#include "runtime/posix/io/descriptors.h"
#include "runtime/posix/signal/signals.h"
#include "runtime/posix/system/time.h"

#include <sys/eventfd.h>
#include <sys/time.h>

enum { INTERVAL_TIMERS = 3, MAX_TIMERS = 4096 };

enum use { UNUSED_TIMER, SILENT, SIGNALS, FEEDS_DESCRIPTOR };

struct timer {
    struct alarm alarm; // first, so that a ringing alarm is its timer
    uint64_t interval;
    uint64_t idle; // the clock's, when it was armed
    bool is_armed;
    enum use use;
    clockid_t clock;
    int signal, overrun;
    int32_t target; // a thread, or 0 for the process
    union sigval value;
};

// The first few are setitimer's.
static RUN_STATE struct timer timers[MAX_TIMERS];

static int index_of(const struct timer *timer) {
    return (int)(timer - timers);
}

static void notify(struct timer *timer, uint64_t expirations) {
    if (timer->use == FEEDS_DESCRIPTOR) {
        KERNEL(write, descriptors_find(DESCRIPTOR_TIMER, index_of(timer)), &expirations,
               sizeof expirations);
        descriptors_changed();
    } else if (timer->use == SIGNALS) {
        siginfo_t info = {.si_signo = timer->signal,
                          .si_code = index_of(timer) < INTERVAL_TIMERS ? SI_KERNEL : SI_TIMER};
        info.si_timerid = index_of(timer);
        info.si_value = timer->value;
        info.si_overrun = (int)lesser(expirations - 1, INT32_MAX);
        timer->overrun = signals_post_expiry(&info, timer->target);
    }
}

static void arm(struct timer *timer, uint64_t deadline);

static void ring(struct alarm *alarm) {
    struct timer *timer = (struct timer *)alarm;
    if (timer->use == FEEDS_DESCRIPTOR && descriptors_find(DESCRIPTOR_TIMER, index_of(timer)) < 0) {
        timer->is_armed = false;
        return;
    }
    uint64_t slept = time_is_processor_clock(timer->clock) ? clock_state.idle - timer->idle : 0;
    if (slept) {
        arm(timer, alarm->deadline + slept);
        return;
    }
    bool repeats = timer->interval && timer->interval != NEVER;
    uint64_t expirations = 1 + (repeats ? (clock_now() - alarm->deadline) / timer->interval : 0);
    arm(timer, repeats ? alarm->deadline + expirations * timer->interval : NEVER);
    notify(timer, expirations);
}

static void arm(struct timer *timer, uint64_t deadline) {
    timer->is_armed = deadline != NEVER;
    timer->idle = clock_state.idle;
    timer->alarm.ring = ring;
    clock_set_alarm(&timer->alarm, deadline);
}

void timers_forget(void) {
    while (clock_state.alarms)
        arm((struct timer *)clock_state.alarms, NEVER);
}

static struct itimerspec setting_of(const struct timer *timer) {
    struct itimerspec setting = {.it_interval = time_split(timer->interval)};
    if (timer->is_armed)
        setting.it_value = time_until(greater(timer->alarm.deadline, clock_now() + 1));
    return setting;
}

// Reports the setting in `before` and changes it to `wanted`. Either may be NULL.
static long exchange(struct timer *timer, bool is_absolute, const struct itimerspec *wanted,
                     struct itimerspec *before, uintptr_t site) {
    if (wanted && !(time_is_duration(&wanted->it_value) && time_is_duration(&wanted->it_interval)))
        return -EINVAL;
    clock_read(site);
    struct itimerspec setting = setting_of(timer);
    if (wanted) {
        const struct timespec *value = &wanted->it_value;
        timer->interval = time_nanoseconds(&wanted->it_interval);
        arm(timer, !time_nanoseconds(value) ? NEVER
                   : is_absolute            ? time_deadline(timer->clock, value)
                                            : time_after(value));
    }
    if (before)
        *before = setting;
    return 0;
}

long timers_interval(struct call *call) {
    static const int signals[INTERVAL_TIMERS] = {SIGALRM, SIGVTALRM, SIGPROF};
    unsigned which = call->number == SYS_alarm ? ITIMER_REAL : (unsigned)call->a;
    if (which >= INTERVAL_TIMERS)
        return -EINVAL;
    struct timer *timer = &timers[which];
    timer->use = SIGNALS;
    timer->signal = signals[which];
    timer->clock = which == ITIMER_REAL ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID;
    struct itimerspec wanted = {0}, before = {0};
    if (call->number == SYS_alarm) {
        wanted.it_value.tv_sec = (unsigned)call->a;
        exchange(timer, false, &wanted, &before, call->site);
        long nanoseconds = before.it_value.tv_nsec;
        return before.it_value.tv_sec +
               (before.it_value.tv_sec ? nanoseconds >= 500000000 : nanoseconds > 0);
    }
    bool sets = call->number == SYS_setitimer;
    const struct itimerval *given = (const struct itimerval *)call->b;
    struct itimerval *answer = (struct itimerval *)(sets ? call->c : call->b);
    if (sets && given)
        wanted = (struct itimerspec){time_of_timeval(given->it_interval),
                                     time_of_timeval(given->it_value)};
    long result = exchange(timer, false, sets ? &wanted : NULL, &before, call->site);
    if (!result && answer)
        *answer = (struct itimerval){time_to_timeval(before.it_interval),
                                     time_to_timeval(before.it_value)};
    return result;
}

static struct timer *allocate(enum use use, clockid_t clock) {
    for (struct timer *timer = timers + INTERVAL_TIMERS; timer < timers + MAX_TIMERS; timer++) {
        if (timer->use == FEEDS_DESCRIPTOR
                ? descriptors_find(DESCRIPTOR_TIMER, index_of(timer)) >= 0
                : timer->use != UNUSED_TIMER)
            continue;
        arm(timer, NEVER);
        *timer = (struct timer){.use = use, .clock = clock};
        return timer;
    }
    return NULL;
}

long timers_create(struct call *call) {
    const struct sigevent *event = (const struct sigevent *)call->b;
    bool is_silent = event && event->sigev_notify == SIGEV_NONE;
    if (!time_is_clock((clockid_t)call->a) ||
        (event && !is_silent && !signals_is_number(event->sigev_signo)))
        return -EINVAL;
    struct timer *timer = allocate(is_silent ? SILENT : SIGNALS, (clockid_t)call->a);
    if (!timer)
        return -EAGAIN;
    timer->signal = event ? event->sigev_signo : SIGALRM;
    timer->value = event ? event->sigev_value : (union sigval){.sival_int = index_of(timer)};
    if (event && event->sigev_notify & SIGEV_THREAD_ID)
        timer->target = event->_sigev_un._tid;
    *(int *)call->c = index_of(timer);
    return 0;
}

static long control(struct timer *timer, bool sets, const struct call *call) {
    if (sets && !call->c)
        return -EINVAL;
    return exchange(timer, sets && call->b & TIMER_ABSTIME,
                    sets ? (const struct itimerspec *)call->c : NULL,
                    (struct itimerspec *)(sets ? call->d : call->b), call->site);
}

long timers_control(struct call *call) {
    unsigned index = (unsigned)call->a;
    if (index < INTERVAL_TIMERS || index >= MAX_TIMERS ||
        (timers[index].use != SILENT && timers[index].use != SIGNALS))
        return -EINVAL;
    struct timer *timer = &timers[index];
    if (call->number == SYS_timer_getoverrun)
        return timer->overrun;
    if (call->number != SYS_timer_delete)
        return control(timer, call->number == SYS_timer_settime, call);
    exchange(timer, false, &(struct itimerspec){0}, NULL, call->site);
    timer->use = UNUSED_TIMER;
    return 0;
}

// A timerfd reads just as an eventfd does, and has the same flags.
long timers_create_descriptor(struct call *call) {
    if ((clockid_t)call->a < 0 || !time_is_clock((clockid_t)call->a) || call->b & EFD_SEMAPHORE)
        return -EINVAL;
    struct timer *timer = allocate(FEEDS_DESCRIPTOR, (clockid_t)call->a);
    if (!timer)
        return -ENOMEM;
    return descriptors_add(KERNEL(eventfd2, 0, call->b), DESCRIPTOR_TIMER, index_of(timer));
}

long timers_control_descriptor(struct call *call) {
    struct descriptor descriptor = descriptors_get(call->a);
    if (descriptor.kind != DESCRIPTOR_TIMER)
        return descriptor.kind == DESCRIPTOR_CLOSED ? -EBADF : -EINVAL;
    bool sets = call->number == SYS_timerfd_settime;
    long result = control(&timers[descriptor.index], sets, call);
    if (sets && !result) {
        descriptors_drain((int)call->a);
        descriptors_changed();
    }
    return result;
}
