#include "runtime/posix/io/poll.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/story.h"
#include "runtime/posix/io/descriptors.h"
#include "runtime/posix/io/files.h"
#include "runtime/posix/io/readiness.h"
#include "runtime/posix/signal/signals.h"
#include "runtime/posix/system/time.h"

#include <string.h>
#include <sys/epoll.h>

enum { MAX_MEMBERS = 1 << 14, MAX_NESTING = 4, SETS = 3 };

// What epoll sets watch. A closed descriptor stays listed, which at worst widens a set's reach.
static RUN_STATE struct {
    size_t count;
    struct member {
        int set, number;
    } list[MAX_MEMBERS];
} members;

static uint64_t after_milliseconds(int milliseconds) {
    return milliseconds < 0 ? NEVER : clock_after(milliseconds * 1000000ULL);
}

// Returns how many are ready, or an error. `mask`, if there is one, is in force meanwhile.
static long await(struct readiness *readiness, uint64_t deadline, const signal_set *mask,
                  uintptr_t site) {
    bool is_glance = deadline <= clock_now();
    signal_set before = mask ? signals_block_only(*mask) : 0;
    int error = readiness_await(readiness, OP_POLL, WAIT_INTERRUPTIBLE, deadline, site);
    long ready = error == EINTR ? -EINTR : readiness_poll(readiness);
    story_set_value(ready > 0 ? ready : 0);
    if (ready > 0)
        order_acquire(DESCRIPTORS_OBJECT);
    else if (is_glance)
        readiness_note_miss(readiness);
    if (mask) {
        signals_block_only(before);
        signals_deliver();
    }
    return ready;
}

long poll_list(struct call *call) {
    struct readiness readiness = {(struct pollfd *)call->a, (unsigned)call->b};
    if (call->number == SYS_poll)
        return await(&readiness, after_milliseconds((int)call->c), NULL, call->site);
    struct timespec *limit = (struct timespec *)call->c;
    if (limit && !time_is_duration(limit))
        return -EINVAL;
    uint64_t deadline = time_after(limit);
    long ready = await(&readiness, deadline, (const signal_set *)call->d, call->site);
    if (limit && deadline != NEVER)
        *limit = time_until(deadline);
    return ready;
}

static const short asked_by_set[SETS] = {POLLIN, POLLOUT, POLLPRI};
static const short answers_of_set[SETS] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};

static long await_sets(int limit, uint64_t *const sets[SETS], uint64_t deadline,
                       const signal_set *mask, uintptr_t site) {
    struct pollfd watched[FD_SETSIZE];
    struct readiness readiness = {watched, 0};
    for (int number = 0; number < limit; number++) {
        short events = 0;
        for (int set = 0; set < SETS; set++)
            events |=
                sets[set] && sets[set][number / 64] >> number % 64 & 1 ? asked_by_set[set] : 0;
        if (events && readiness.count == FD_SETSIZE)
            return call_refuse("select on more than FD_SETSIZE descriptors");
        if (events)
            watched[readiness.count++] = (struct pollfd){number, events, 0};
    }
    long ready = await(&readiness, deadline, mask, site);
    if (ready < 0)
        return ready;
    for (nfds_t i = 0; i < readiness.count; i++)
        if (watched[i].revents & POLLNVAL)
            return -EBADF;
    ready = 0;
    for (const struct pollfd *entry = watched; entry < watched + readiness.count; entry++)
        for (int set = 0; set < SETS; set++) {
            if (!(entry->events & asked_by_set[set]))
                continue;
            if (entry->revents & answers_of_set[set])
                ready++;
            else
                sets[set][entry->fd / 64] &= ~(1ULL << entry->fd % 64);
        }
    return ready;
}

long poll_sets(struct call *call) {
    bool is_select = call->number == SYS_select;
    struct timespec limit = !call->e    ? (struct timespec){0}
                            : is_select ? time_of_timeval(*(struct timeval *)call->e)
                                        : *(struct timespec *)call->e;
    if ((int)call->a < 0 || !time_is_duration(&limit))
        return -EINVAL;
    uint64_t deadline = call->e ? time_after(&limit) : NEVER;
    uint64_t *const sets[SETS] = {(uint64_t *)call->b, (uint64_t *)call->c, (uint64_t *)call->d};
    const signal_set *mask = !is_select && call->f ? *(const signal_set **)call->f : NULL;
    long ready = await_sets((int)call->a, sets, deadline, mask, call->site);
    if (deadline != NEVER && is_select)
        *(struct timeval *)call->e = time_to_timeval(time_until(deadline));
    else if (deadline != NEVER)
        *(struct timespec *)call->e = time_until(deadline);
    return ready;
}

long poll_control(struct call *call) {
    struct member member = {(int)call->a, (int)call->c};
    size_t i = 0;
    while (i < members.count && memcmp(&members.list[i], &member, sizeof member) != 0)
        i++;
    if (call->b == EPOLL_CTL_DEL && i < members.count)
        members.list[i] = members.list[--members.count];
    else if (call->b == EPOLL_CTL_ADD && i == members.count && i < MAX_MEMBERS)
        members.list[members.count++] = member;
    return files_use(call);
}

enum outside poll_reach(int set, enum outside (*reach_of)(int number)) {
    static int nesting;
    if (members.count == MAX_MEMBERS || nesting == MAX_NESTING)
        return OUTSIDE_UNLIKELY;
    enum outside widest = OUTSIDE_NONE;
    nesting++;
    for (size_t i = 0; i < members.count; i++)
        if (members.list[i].set == set)
            widest = greater(widest, reach_of(members.list[i].number));
    nesting--;
    return widest;
}

long poll_events(struct call *call) {
    const struct timespec *limit = (const struct timespec *)call->d;
    bool is_precise = call->number == SYS_epoll_pwait2;
    if ((int)call->c <= 0 || (is_precise && limit && !time_is_duration(limit)))
        return -EINVAL;
    uint64_t deadline = is_precise ? time_after(limit) : after_milliseconds((int)call->d);
    const signal_set *mask = call->number == SYS_epoll_wait ? NULL : (const signal_set *)call->e;
    struct readiness readiness = {&(struct pollfd){(int)call->a, POLLIN, 0}, 1};
    for (;;) {
        long ready = await(&readiness, deadline, mask, call->site);
        if (ready <= 0)
            return ready;
        ready = KERNEL(epoll_wait, call->a, call->b, call->c, 0);
        descriptors_changed();
        if (ready != 0)
            return ready;
    }
}
