// signalfd.
#include "runtime/posix/io/descriptors.h"
#include "runtime/posix/io/readiness.h"
#include "runtime/posix/signal/calls.h"
#include "runtime/posix/signal/signals.h"

#include <fcntl.h>
#include <sys/signalfd.h>

enum { MAX_SETS = 256 };

static RUN_STATE struct {
    int count;
    signal_set list[MAX_SETS];
} sets;

void signal_update_descriptors(void) {
    for (int index = 0; index < sets.count; index++) {
        int number = descriptors_find(DESCRIPTOR_SIGNALS, index);
        if (number >= 0 && signals_pending(NULL) & sets.list[index])
            KERNEL(write, number, &(uint64_t){1}, sizeof(uint64_t));
        else if (number >= 0)
            descriptors_drain(number);
    }
    if (sets.count)
        descriptors_changed();
}

long signal_open_descriptor(struct call *call) {
    engine_step(OP_SYSTEM_CALL, 0, call->site);
    long result = (int)call->a;
    if (result == -1) {
        int index = 0;
        while (index < sets.count && descriptors_find(DESCRIPTOR_SIGNALS, index) >= 0)
            index++;
        if (index == MAX_SETS)
            return -EMFILE;
        sets.count += index == sets.count;
        result = descriptors_add(KERNEL(eventfd2, 0, call->number == SYS_signalfd4 ? call->d : 0),
                                 DESCRIPTOR_SIGNALS, index);
    }
    struct descriptor descriptor = descriptors_get(result);
    if (descriptor.kind != DESCRIPTOR_SIGNALS)
        return result < 0 ? result : -EINVAL;
    sets.list[descriptor.index] = *(const signal_set *)call->b;
    signal_update_descriptors();
    return result;
}

static struct signalfd_siginfo convert(const siginfo_t *info) {
    struct signalfd_siginfo record = {.ssi_signo = info->si_signo, .ssi_code = info->si_code};
    if (info->si_code == SI_TIMER) {
        record.ssi_tid = info->si_timerid;
        record.ssi_overrun = info->si_overrun;
    } else {
        record.ssi_pid = info->si_pid;
        record.ssi_uid = info->si_uid;
    }
    if (info->si_signo == SIGCHLD && info->si_code > SI_USER) {
        record.ssi_status = info->si_status;
    } else {
        record.ssi_int = info->si_int;
        record.ssi_ptr = (uintptr_t)info->si_ptr;
    }
    return record;
}

struct reader {
    const struct worker *worker;
    int index;
};

static bool has_signal(void *context) {
    const struct reader *reader = context;
    return signals_pending(reader->worker) & sets.list[reader->index];
}

long signal_read_descriptor(const struct call *call, int index, struct iovec buffer) {
    struct signalfd_siginfo *records = buffer.iov_base;
    size_t room = buffer.iov_len / sizeof *records, count = 0;
    if (!room)
        return -EINVAL;
    struct wait wait = {OP_SIGNAL_WAIT,  0,          call->site,
                        SIGNALS_OBJECT,  has_signal, &(struct reader){engine.current, index},
                        WAIT_RESTARTABLE};
    if (KERNEL(fcntl, call->a, F_GETFL) & O_NONBLOCK)
        readiness_step(OP_FD_READ, call);
    else if (wait_until(&wait, NEVER))
        return -EINTR;
    for (siginfo_t info; count < room && signals_take(sets.list[index], &info);)
        records[count++] = convert(&info);
    return count ? (long)(count * sizeof *records) : -EAGAIN;
}
