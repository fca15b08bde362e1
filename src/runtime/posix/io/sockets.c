#include "runtime/posix/io/sockets.h"

#include "runtime/engine/clock.h"
#include "runtime/posix/io/descriptors.h"
#include "runtime/posix/io/files.h"
#include "runtime/posix/io/readiness.h"
#include "runtime/posix/thread/cancel.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>

enum { BACKLOG_RETRY_NANOSECONDS = 1000000 };

union address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
    struct sockaddr_storage storage;
};

// Nagle's algorithm would hold small writes back by real time, which no schedule could replay.
long sockets_add(long result) {
    if (result >= 0)
        KERNEL(setsockopt, result, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return descriptors_add(result, DESCRIPTOR_SOCKET, 0);
}

static bool is_internet(const struct sockaddr *address) {
    return address->sa_family == AF_INET || address->sa_family == AF_INET6;
}

// Both families keep the port in the same place.
static in_port_t port_of(const struct sockaddr *address) {
    return is_internet(address) ? ((const struct sockaddr_in *)address)->sin_port : 0;
}

static bool ask(long question, int number, union address *address) {
    *address = (union address){0};
    return kernel_call(question, number, (long)address, (long)&(socklen_t){sizeof *address}, 0, 0,
                       0) == 0;
}

static bool is_this_host(const union address *peer, const union address *own) {
    if (peer->any.sa_family == AF_INET)
        return peer->four.sin_addr.s_addr == own->four.sin_addr.s_addr ||
               ntohl(peer->four.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    return memcmp(&peer->six.sin6_addr, &own->six.sin6_addr, sizeof(struct in6_addr)) == 0;
}

// Data that the kernel has yet to send arrives when one of its own timers says so.
static enum outside reach_between_own(in_port_t port) {
    bool is_own = false, is_in_flight = false;
    for (int number = 0; number < descriptors_limit(); number++) {
        union address address;
        int unsent = 0;
        if (descriptors_get(number).kind != DESCRIPTOR_SOCKET ||
            !ask(SYS_getsockname, number, &address))
            continue;
        is_own |= port_of(&address.any) == port;
        is_in_flight |= KERNEL(ioctl, number, SIOCOUTQNSD, &unsent) == 0 && unsent > 0;
    }
    return !is_own ? OUTSIDE_SILENT : is_in_flight ? OUTSIDE_UNLIKELY : OUTSIDE_NONE;
}

static bool is_connecting(int number) {
    struct tcp_info info = {0};
    KERNEL(getsockopt, number, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return info.tcpi_state == TCP_SYN_SENT;
}

enum outside sockets_reach(int number) {
    union address peer, own;
    if (!ask(SYS_getpeername, number, &peer))
        return is_connecting(number) ? OUTSIDE_SILENT : OUTSIDE_UNLIKELY;
    if (peer.any.sa_family == AF_UNIX) {
        struct ucred owner = {0};
        KERNEL(getsockopt, number, SOL_SOCKET, SO_PEERCRED, &owner, &(socklen_t){sizeof owner});
        return owner.pid == KERNEL(getpid) ? OUTSIDE_NONE : OUTSIDE_SILENT;
    }
    if (!is_internet(&peer.any) || !ask(SYS_getsockname, number, &own) ||
        !is_this_host(&peer, &own))
        return OUTSIDE_SILENT;
    return reach_between_own(port_of(&peer.any));
}

long sockets_bind(struct call *call) {
    long result = files_use(call);
    const struct sockaddr *address = (const struct sockaddr *)call->b;
    if (result == 0 && (address->sa_family == AF_UNIX || port_of(address)))
        files_note_effect();
    return result;
}

long sockets_accept(struct call *call) {
    long result = sockets_add(readiness_perform(call, POLLIN, false));
    if (result >= 0) {
        order_acquire(DESCRIPTORS_OBJECT);
        readiness_settle(call);
    }
    return result;
}

static long await_connection(const struct call *call) {
    struct readiness readiness = {&(struct pollfd){(int)call->a, POLLOUT, 0}, 1};
    int error = readiness_await(&readiness, OP_FD_WRITE, WAIT_RESTARTABLE, NEVER, call->site);
    if (!error)
        KERNEL(getsockopt, call->a, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    return -error;
}

long sockets_connect(struct call *call) {
    cancel_test();
    readiness_step(OP_FD_WRITE, call);
    order_release(DESCRIPTORS_OBJECT);
    long flags = KERNEL(fcntl, call->a, F_GETFL);
    if (flags < 0)
        return flags;
    long result = readiness_attempt(call, 0, flags);
    // A local listener's backlog is full, and no event says when it has room.
    struct wait pause = {OP_SLEEP, 0, call->site, .kind = WAIT_RESTARTABLE};
    while (result == -EAGAIN && !(flags & O_NONBLOCK))
        result = wait_until(&pause, clock_after(BACKLOG_RETRY_NANOSECONDS)) == EINTR
                     ? -EINTR
                     : readiness_attempt(call, 0, flags);
    readiness_settle(call);
    return result == -EINPROGRESS && !(flags & O_NONBLOCK) ? await_connection(call) : result;
}
