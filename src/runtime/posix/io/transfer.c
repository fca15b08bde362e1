#include "runtime/posix/io/transfer.h"

#include "runtime/engine/stall.h"
#include "runtime/machine/snapshot.h"
#include "runtime/posix/io/descriptors.h"
#include "runtime/posix/io/files.h"
#include "runtime/posix/io/readiness.h"
#include "runtime/posix/io/streams.h"
#include "runtime/posix/process/identity.h"
#include "runtime/posix/signal/calls.h"
#include "runtime/posix/signal/signals.h"
#include "runtime/posix/thread/cancel.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/uio.h>

// Any of the read and write calls, in one form.
struct transfer {
    const struct iovec *pieces;
    size_t count;
    long flags; // MSG_*
    bool is_socket_call;
    struct iovec only;
};

static void describe(const struct call *call, struct transfer *transfer) {
    *transfer = (struct transfer){&transfer->only, 1, .only = {(void *)call->b, call->c}};
    switch (call->number) {
    case SYS_read:
    case SYS_write:
        break;
    case SYS_recvfrom:
    case SYS_sendto:
        transfer->flags = call->d;
        transfer->is_socket_call = true;
        break;
    case SYS_recvmsg:
    case SYS_sendmsg: {
        const struct msghdr *message = (const struct msghdr *)call->b;
        *transfer = (struct transfer){message->msg_iov, message->msg_iovlen, call->c, true, {0}};
        if (call->number == SYS_recvmsg && message->msg_controllen)
            snapshot_taint(); // it may bring descriptors
        break;
    }
    default:
        transfer->pieces = (const struct iovec *)call->b;
        transfer->count = (unsigned)call->c;
        if ((call->number == SYS_preadv2 || call->number == SYS_pwritev2) && call->f & RWF_NOWAIT)
            transfer->flags = MSG_DONTWAIT;
    }
}

static size_t bytes_of(const struct transfer *transfer) {
    size_t bytes = 0;
    for (size_t i = 0; i < transfer->count; i++)
        bytes += transfer->pieces[i].iov_len;
    return bytes;
}

// For descriptors whose data does not come from the kernel.
static long emulate(const struct call *call, const struct transfer *transfer, int kind) {
    if (transfer->is_socket_call)
        return -ENOTSOCK;
    long total = 0;
    for (const struct iovec *piece = transfer->pieces; piece < transfer->pieces + transfer->count;
         piece++) {
        long done = kind == DESCRIPTOR_INPUT ? streams_read(piece->iov_base, piece->iov_len)
                    : kind == DESCRIPTOR_RANDOM
                        ? identity_fill_random(piece->iov_base, piece->iov_len)
                        : streams_write((int)call->a, piece->iov_base, piece->iov_len);
        if (done < 0)
            return total ? total : done;
        total += done;
    }
    if (total && kind != DESCRIPTOR_OUTPUT)
        stall_note_progress();
    return total;
}

// Data that is read was written before, by any thread, to any descriptor.
static long perform(struct call *call, short events, bool forbids_waiting) {
    if (events == POLLOUT)
        order_release(DESCRIPTORS_OBJECT);
    long result = readiness_perform(call, events, forbids_waiting);
    if (events == POLLIN && result >= 0)
        order_acquire(DESCRIPTORS_OBJECT);
    if (result == -EPIPE) {
        signals_absorb(engine.current->id);
        signals_deliver();
    }
    if (result > 0)
        readiness_settle(call);
    return result;
}

// A blocking call that has moved `done` bytes goes on until it has moved them all.
static long complete(const struct call *call, const struct transfer *transfer, short events,
                     long done) {
    if (done <= 0 || (size_t)done >= bytes_of(transfer) || transfer->flags & MSG_DONTWAIT ||
        KERNEL(fcntl, call->a, F_GETFL) & O_NONBLOCK)
        return done;
    long number = events == POLLIN           ? SYS_recvfrom
                  : transfer->is_socket_call ? SYS_sendto
                                             : SYS_write;
    size_t start = 0;
    for (size_t i = 0; i < transfer->count; start += transfer->pieces[i++].iov_len) {
        for (size_t offset; (offset = done - start) < transfer->pieces[i].iov_len;) {
            struct call rest = {number,
                                call->a,
                                (long)transfer->pieces[i].iov_base + (long)offset,
                                (long)(transfer->pieces[i].iov_len - offset),
                                transfer->flags,
                                .site = call->site};
            long more = perform(&rest, events, false);
            if (more <= 0)
                return done;
            done += more;
        }
    }
    return done;
}

static bool is_stream_socket(long number) {
    int type = 0;
    KERNEL(getsockopt, number, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    return type == SOCK_STREAM;
}

long transfer_read(struct call *call) {
    struct transfer transfer;
    describe(call, &transfer);
    struct descriptor descriptor = descriptors_get(call->a);
    cancel_test();
    switch (descriptor.kind) {
    case DESCRIPTOR_CLOSED:
    case DESCRIPTOR_FILE:
        return files_use(call);
    case DESCRIPTOR_INPUT:
    case DESCRIPTOR_RANDOM:
        readiness_step(OP_FD_READ, call);
        return emulate(call, &transfer, descriptor.kind);
    case DESCRIPTOR_SIGNALS:
        return transfer.count ? signal_read_descriptor(call, descriptor.index, transfer.pieces[0])
                              : 0;
    default: {
        bool forbids_waiting = transfer.flags & (MSG_DONTWAIT | MSG_ERRQUEUE | MSG_OOB) ||
                               (!transfer.is_socket_call && !bytes_of(&transfer));
        long done = perform(call, POLLIN, forbids_waiting);
        bool wants_all = (transfer.flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL;
        return wants_all && is_stream_socket(call->a) ? complete(call, &transfer, POLLIN, done)
                                                      : done;
    }
    }
}

long transfer_write(struct call *call) {
    struct transfer transfer;
    describe(call, &transfer);
    cancel_test();
    switch (descriptors_get(call->a).kind) {
    case DESCRIPTOR_CLOSED:
    case DESCRIPTOR_FILE:
    case DESCRIPTOR_RANDOM:
        return files_use(call);
    case DESCRIPTOR_OUTPUT:
        if (!++thread_self()->outputs) // it may be printing dots until another thread is done
            engine_yield(OP_YIELD, call->site);
        return emulate(call, &transfer, DESCRIPTOR_OUTPUT);
    case DESCRIPTOR_TIMER:
    case DESCRIPTOR_SIGNALS:
        return -EINVAL;
    default:
        return complete(call, &transfer, POLLOUT,
                        perform(call, POLLOUT, transfer.flags & MSG_DONTWAIT));
    }
}

long transfer_batch(struct call *call) {
    return perform(call, call->number == SYS_recvmmsg ? POLLIN : POLLOUT, call->d & MSG_DONTWAIT);
}

// Programs answer EINVAL by reading and writing for themselves, as some files demand anyway.
long transfer_between(struct call *call) {
    bool second_is_b = call->number == SYS_sendfile || call->number == SYS_tee;
    long first = call->a, second = second_is_b ? call->b : call->c;
    enum descriptor_kind kinds[] = {descriptors_get(first).kind, descriptors_get(second).kind};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i] == DESCRIPTOR_INPUT || kinds[i] == DESCRIPTOR_OUTPUT)
            return -EINVAL;
    descriptors_note_change(second);
    if (call->number == SYS_sendfile && kinds[0] != DESCRIPTOR_FILE)
        return perform(call, POLLOUT, false);
    return files_use(call);
}
