#include "runtime/posix/io/readiness.h"

#include "runtime/engine/stall.h"
#include "runtime/engine/story.h"
#include "runtime/posix/io/descriptors.h"
#include "runtime/posix/io/poll.h"
#include "runtime/posix/io/sockets.h"
#include "runtime/posix/process/child.h"
#include "runtime/posix/system/outside.h"
#include "runtime/posix/system/time.h"
#include "runtime/posix/thread/cancel.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/uio.h>

long readiness_poll(const struct readiness *readiness) {
    long ready;
    do
        ready = KERNEL(poll, readiness->watched, readiness->count, 0);
    while (ready == -EINTR);
    // Standard input is really an empty pipe, but a read from it always has an answer.
    for (nfds_t i = 0; ready > 0 && i < readiness->count; i++) {
        struct pollfd *watched = &readiness->watched[i];
        if (watched->revents == POLLHUP && watched->events & POLLIN &&
            descriptors_get(watched->fd).kind == DESCRIPTOR_INPUT)
            watched->revents = POLLIN;
    }
    return ready;
}

bool readiness_holds(void *readiness) {
    return readiness_poll(readiness) != 0;
}

static enum outside reach_of(int number) {
    switch (descriptors_get(number).kind) {
    case DESCRIPTOR_FOREIGN:
        return OUTSIDE_SILENT;
    case DESCRIPTOR_SOCKET:
        return sockets_reach(number);
    case DESCRIPTOR_EPOLL:
        return poll_reach(number, reach_of);
    case DESCRIPTOR_LOCAL: // a child may have left it to a child of its own
        return child_was_started() ? OUTSIDE_UNLIKELY : OUTSIDE_NONE;
    default:
        return OUTSIDE_NONE;
    }
}

enum outside readiness_reach(const struct readiness *readiness) {
    enum outside widest = OUTSIDE_NONE;
    for (nfds_t i = 0; i < readiness->count; i++)
        if (readiness->watched[i].fd >= 0)
            widest = greater(widest, reach_of(readiness->watched[i].fd));
    return widest;
}

int readiness_await(struct readiness *readiness, enum operation operation, enum wait_kind kind,
                    uint64_t deadline, uintptr_t site) {
    if (!job->caveats[CAVEAT_OUTSIDE].raised && readiness_reach(readiness) == OUTSIDE_SILENT &&
        !readiness_holds(readiness))
        run_caveat(CAVEAT_OUTSIDE, "");
    uintptr_t object = readiness->count ? readiness->watched->fd : 0;
    return wait_until(&(struct wait){operation, object, site, DESCRIPTORS_OBJECT, readiness_holds,
                                     readiness, kind},
                      deadline);
}

void readiness_note_miss(const struct readiness *readiness) {
    stall_suspect(OP_POLL);
    if (stall_state.is_probing)
        outside_note_poll(readiness_reach(readiness));
}

// The same call with a flag that forbids waiting, or -EOPNOTSUPP.
static long attempt_with_flag(struct call call) {
    struct iovec piece = {(void *)call.b, call.c};
    bool reads = call.number == SYS_read || call.number == SYS_readv;
    switch (call.number) {
    case SYS_read:
    case SYS_write:
        call.b = (long)&piece;
        call.c = 1;
        __attribute__((fallthrough));
    case SYS_readv:
    case SYS_writev:
        return kernel_call(reads ? SYS_preadv2 : SYS_pwritev2, call.a, call.b, call.c, -1, 0,
                           RWF_NOWAIT);
    case SYS_recvmsg:
    case SYS_sendmsg:
        return kernel_call(call.number, call.a, call.b, call.c | MSG_DONTWAIT, 0, 0, 0);
    case SYS_recvfrom:
    case SYS_sendto:
    case SYS_recvmmsg:
    case SYS_sendmmsg:
        return kernel_call(call.number, call.a, call.b, call.c, call.d | MSG_DONTWAIT, call.e,
                           call.f);
    default:
        return -EOPNOTSUPP;
    }
}

// Another process may share the descriptor, and would see its O_NONBLOCK change. If one takes what
// was there first, the watchdog's timer ends the wait.
static long attempt_if_ready(const struct call *call, short events) {
    if (!readiness_holds(&(struct readiness){&(struct pollfd){(int)call->a, events, 0}, 1}))
        return -EAGAIN;
    long result = kernel_call(call->number, call->a, call->b, call->c, call->d, call->e, call->f);
    return result == -EINTR ? -EAGAIN : result;
}

long readiness_attempt(struct call *call, short events, long flags) {
    if (flags & O_NONBLOCK)
        return call_pass(call);
    long result = attempt_with_flag(*call);
    if (result != -EOPNOTSUPP)
        return result;
    if (events && (child_was_started()))
        return attempt_if_ready(call, events);
    KERNEL(fcntl, call->a, F_SETFL, flags | O_NONBLOCK);
    result = call_pass(call);
    KERNEL(fcntl, call->a, F_SETFL, flags);
    return result;
}

void readiness_step(enum operation operation, const struct call *call) {
    engine_step(operation, (unsigned)call->a, call->site);
}

void readiness_settle(const struct call *call) {
    stall_note_progress();
    if (descriptors_changed())
        engine_resume(0, call->site);
}

// SO_RCVTIMEO or SO_SNDTIMEO.
static uint64_t deadline_of(long number, short events) {
    struct timeval limit = {0};
    socklen_t bytes = sizeof limit;
    KERNEL(getsockopt, number, SOL_SOCKET, events == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO, &limit,
           &bytes);
    struct timespec duration = time_of_timeval(limit);
    return time_nanoseconds(&duration) ? time_after(&duration) : NEVER;
}

long readiness_perform(struct call *call, short events, bool forbids_waiting) {
    enum operation operation = events == POLLIN ? OP_FD_READ : OP_FD_WRITE;
    struct readiness readiness = {&(struct pollfd){(int)call->a, events, 0}, 1};
    long flags = KERNEL(fcntl, call->a, F_GETFL), result = -EAGAIN;
    if (flags < 0)
        return flags;
    bool waits = !forbids_waiting && !(flags & O_NONBLOCK);
    // A pipe that polls as full may still take a few bytes, so a write tries first.
    if (!waits || events != POLLIN || (flags & O_ACCMODE) == O_WRONLY) {
        cancel_test();
        readiness_step(operation, call);
        result = readiness_attempt(call, events, flags);
    }
    uint64_t deadline = result == -EAGAIN && waits ? deadline_of(call->a, events) : NEVER;
    while (result == -EAGAIN && waits) {
        enum wait_kind kind = deadline == NEVER ? WAIT_RESTARTABLE : WAIT_INTERRUPTIBLE;
        int error = readiness_await(&readiness, operation, kind, deadline, call->site);
        if (error)
            return error == EINTR ? -EINTR : -EAGAIN;
        result = readiness_attempt(call, events, flags);
    }
    story_set_value(result);
    if (result == -EAGAIN)
        readiness_note_miss(&readiness);
    return result;
}
