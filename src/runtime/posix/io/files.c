#include "runtime/posix/io/files.h"

#include "runtime/engine/stall.h"
#include "runtime/machine/snapshot.h"
#include "runtime/posix/io/descriptors.h"
#include "runtime/posix/io/readiness.h"
#include "runtime/posix/io/sockets.h"
#include "runtime/posix/process/identity.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/close_range.h>
#include <linux/openat2.h>
#include <sys/stat.h>

void files_note_effect(void) {
    search->has_effects = true;
}

// A file may carry a message from one thread to another.
static long pass_in_order(struct call *call) {
    order_release(DESCRIPTORS_OBJECT);
    long result = call_pass(call);
    order_acquire(DESCRIPTORS_OBJECT);
    return result;
}

long files_inspect(struct call *call) {
    engine_step(OP_SYSTEM_CALL, 0, call->site);
    stall_note_progress();
    return call_pass(call);
}

static long inspect_path(struct call *call, long *path) {
    char own_path[PATH_MAX];
    *path = (long)identity_resolve_path((const char *)*path, own_path, sizeof own_path);
    return files_inspect(call);
}

long files_look(struct call *call) {
    return inspect_path(call, &call->a);
}

long files_look_at(struct call *call) {
    return inspect_path(call, &call->b);
}

long files_alter(struct call *call) {
    files_note_effect();
    return files_inspect(call);
}

long files_use(struct call *call) {
    if (link_owns((int)call->a))
        return -EBADF;
    readiness_step(OP_FD_CONTROL, call);
    descriptors_note_change(call->a);
    long result = pass_in_order(call);
    readiness_settle(call);
    return result;
}

// An open for reading would wait in the kernel for a writer, which might be another worker. A read
// waits for one anyway.
static long open_named_pipe(long directory, const char *path, long flags) {
    long result = KERNEL(openat, directory, path, flags | O_NONBLOCK);
    if (result >= 0)
        KERNEL(fcntl, result, F_SETFL, flags);
    return result;
}

static long open_at(struct call *call, long directory, const char *path, long flags, long mode) {
    char own_path[PATH_MAX];
    path = identity_resolve_path(path, own_path, sizeof own_path);
    struct stat status = {0};
    if ((flags & (O_ACCMODE | O_NONBLOCK | O_PATH)) == O_RDONLY &&
        KERNEL(newfstatat, directory, path, &status, 0) == 0 && S_ISFIFO(status.st_mode))
        return open_named_pipe(directory, path, flags);
    return call_pass(
        &(struct call){SYS_openat, directory, (long)path, flags, mode, .site = call->site});
}

long files_open(struct call *call) {
    engine_step(OP_SYSTEM_CALL, 0, call->site);
    stall_note_progress();
    long flags, result;
    switch (call->number) {
    case SYS_openat2:
        result = call_pass(call);
        flags = result < 0 ? 0 : (long)((const struct open_how *)call->c)->flags;
        break;
    case SYS_openat:
        result = open_at(call, call->a, (const char *)call->b, flags = call->c, call->d);
        break;
    default:
        flags = call->number == SYS_open ? call->b : O_WRONLY | O_CREAT | O_TRUNC;
        result = open_at(call, AT_FDCWD, (const char *)call->a, flags,
                         call->number == SYS_open ? call->c : call->b);
    }
    struct stat status = {0};
    if (result >= 0 && flags & (O_ACCMODE | O_CREAT) && (flags & O_TMPFILE) != O_TMPFILE &&
        KERNEL(fstat, result, &status) == 0 && S_ISREG(status.st_mode))
        files_note_effect();
    return result < 0 ? result : descriptors_add(result, descriptors_classify(result), 0);
}

long files_create(struct call *call) {
    engine_step(OP_SYSTEM_CALL, 0, call->site); // which number it gets depends on the order
    long result = call_pass(call);
    switch (call->number) {
    case SYS_pipe:
    case SYS_pipe2:
    case SYS_socketpair:
        for (int end = 0; result == 0 && end < 2; end++)
            descriptors_add(((int *)(call->number == SYS_socketpair ? call->d : call->a))[end],
                            DESCRIPTOR_LOCAL, 0);
        return result;
    case SYS_socket:
        return sockets_add(result);
    case SYS_epoll_create:
    case SYS_epoll_create1:
        return descriptors_add(result, DESCRIPTOR_EPOLL, 0);
    case SYS_memfd_create:
        return descriptors_add(result, DESCRIPTOR_FILE, 0);
    case SYS_inotify_init:
    case SYS_inotify_init1:
        return descriptors_add(result, DESCRIPTOR_FOREIGN, 0);
    default:
        return descriptors_add(result, DESCRIPTOR_LOCAL, 0);
    }
}

long files_close(struct call *call) {
    if (link_owns((int)call->a))
        return -EBADF;
    readiness_step(OP_FD_CONTROL, call);
    descriptors_remove(call->a);
    order_release(DESCRIPTORS_OBJECT);
    long result = KERNEL(close, call->a);
    readiness_settle(call);
    return result;
}

long files_close_range(struct call *call) {
    unsigned first = call->a, last = call->b;
    if (first > last)
        return -EINVAL;
    readiness_step(OP_FD_CONTROL, call);
    snapshot_taint();
    for (unsigned number = first; number <= last && number < (unsigned)descriptors_limit();
         number++)
        if (!(call->c & CLOSE_RANGE_CLOEXEC))
            descriptors_remove(number);
    long result = 0;
    if (first < CHANNEL_FD_SEARCH)
        result = KERNEL(close_range, first, lesser(last, CHANNEL_FD_SEARCH - 1), call->c);
    if (last >= LINK_FD_END && !result)
        result = KERNEL(close_range, greater(first, LINK_FD_END), last, call->c);
    readiness_settle(call);
    return result;
}

long files_duplicate(struct call *call) {
    bool replaces = call->number == SYS_dup2 || call->number == SYS_dup3;
    if (link_owns((int)call->a) || (replaces && link_owns((int)call->b)))
        return -EBADF;
    readiness_step(OP_FD_CONTROL, call);
    struct descriptor original = descriptors_get(call->a);
    if (!original.kind || (replaces && (int)call->a == (int)call->b))
        return call_pass(call);
    descriptors_note_change(call->a); // the copy shares its offset and flags
    if (replaces)
        descriptors_remove(call->b);
    long result = descriptors_add(call_pass(call), original.kind, original.index);
    readiness_settle(call);
    return result;
}

long files_control(struct call *call) {
    bool duplicates = call->b == F_DUPFD || call->b == F_DUPFD_CLOEXEC;
    return call->number == SYS_fcntl && duplicates ? files_duplicate(call) : files_use(call);
}
