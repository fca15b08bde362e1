// libc's busiest system calls. The guard would catch them too, but a trap costs some fifty steps.
#include "runtime/engine/engine.h"
#include "runtime/memory/access.h"
#include "runtime/memory/memory.h"
#include "runtime/posix/system/call.h"
#include "runtime/posix/thread/cancel.h"

#include <poll.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

EXPORT long syscall(long number, ...) {
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    return call_return(call_dispatch_raw(&(struct call){
        number, words[0], words[1], words[2], words[3], words[4], words[5], CALLER, NULL}));
}

EXPORT int sched_yield(void) {
    engine_yield(OP_YIELD, CALLER);
    return 0;
}

EXPORT ssize_t read(int descriptor, void *buffer, size_t bytes) {
    long got = SYSTEM_CALL(read, descriptor, buffer, bytes);
    if (UNLIKELY(memory_is_watched) && got > 0)
        access_check((uintptr_t)buffer, got, EFFECT_WRITE, CALLER);
    return call_return(got);
}

EXPORT ssize_t write(int descriptor, const void *buffer, size_t bytes) {
    // Before the call, which may wake a thread that then reuses the buffer.
    if (UNLIKELY(memory_is_watched) && buffer && (ssize_t)bytes > 0)
        access_check((uintptr_t)buffer, bytes, EFFECT_READ, CALLER);
    return call_return(SYSTEM_CALL(write, descriptor, buffer, bytes));
}

EXPORT ssize_t readv(int descriptor, const struct iovec *pieces, int count) {
    return call_return(SYSTEM_CALL(readv, descriptor, pieces, count));
}

EXPORT ssize_t writev(int descriptor, const struct iovec *pieces, int count) {
    return call_return(SYSTEM_CALL(writev, descriptor, pieces, count));
}

EXPORT ssize_t pread(int descriptor, void *buffer, size_t bytes, off_t offset) {
    cancel_test();
    return call_return(SYSTEM_CALL(pread64, descriptor, buffer, bytes, offset));
}

EXPORT ssize_t pwrite(int descriptor, const void *buffer, size_t bytes, off_t offset) {
    cancel_test();
    return call_return(SYSTEM_CALL(pwrite64, descriptor, buffer, bytes, offset));
}

EXPORT_ALIAS(pread64, pread);
EXPORT_ALIAS(pwrite64, pwrite);

EXPORT ssize_t recv(int descriptor, void *buffer, size_t bytes, int flags) {
    return call_return(SYSTEM_CALL(recvfrom, descriptor, buffer, bytes, flags));
}

EXPORT ssize_t send(int descriptor, const void *buffer, size_t bytes, int flags) {
    return call_return(SYSTEM_CALL(sendto, descriptor, buffer, bytes, flags));
}

EXPORT int pipe(int ends[2]) {
    return (int)call_return(SYSTEM_CALL(pipe2, ends));
}

EXPORT int pipe2(int ends[2], int flags) {
    return (int)call_return(SYSTEM_CALL(pipe2, ends, flags));
}

EXPORT int epoll_ctl(int set, int operation, int descriptor, struct epoll_event *event) {
    return (int)call_return(SYSTEM_CALL(epoll_ctl, set, operation, descriptor, event));
}

EXPORT int close(int descriptor) {
    cancel_test();
    return (int)call_return(SYSTEM_CALL(close, descriptor));
}

EXPORT int poll(struct pollfd *watched, nfds_t count, int milliseconds) {
    return (int)call_return(SYSTEM_CALL(poll, watched, count, milliseconds));
}

EXPORT int epoll_wait(int descriptor, struct epoll_event *events, int count, int milliseconds) {
    return (int)call_return(SYSTEM_CALL(epoll_wait, descriptor, events, count, milliseconds));
}

EXPORT int nanosleep(const struct timespec *duration, struct timespec *left) {
    return (int)call_return(SYSTEM_CALL(nanosleep, duration, left));
}

EXPORT int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                           struct timespec *left) {
    return (int)-SYSTEM_CALL(clock_nanosleep, clock, flags, time, left);
}

EXPORT int usleep(useconds_t microseconds) {
    struct timespec duration = {microseconds / 1000000, microseconds % 1000000 * 1000L};
    return (int)call_return(SYSTEM_CALL(nanosleep, &duration));
}

EXPORT unsigned sleep(unsigned seconds) {
    struct timespec duration = {seconds, 0};
    return call_return(SYSTEM_CALL(nanosleep, &duration, &duration)) ? duration.tv_sec : 0;
}

EXPORT pid_t getpid(void) {
    return (pid_t)SYSTEM_CALL(getpid);
}

EXPORT pid_t gettid(void) {
    return engine.current->id;
}
