#include "runtime/posix/io/streams.h"

#include "runtime/engine/run.h"
#include "runtime/machine/kernel.h"
#include "runtime/machine/libc.h"
#include "runtime/posix/io/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 16, NAP_MILLISECONDS = 1 };
enum { MAX_INPUT_BYTES = 512 << 20 }; // it is held in memory, and a trace must have room for it

extern FILE *_IO_list_all;

static long spool_bytes(void) {
    return KERNEL(lseek, CHANNEL_FD_SPOOL, 0, SEEK_END);
}

static void lock_spool(short type) {
    while (KERNEL(fcntl, CHANNEL_FD_SPOOL, F_SETLKW, &(struct flock){.l_type = type}) == -EINTR)
        continue;
}

static bool await_input(void) {
    search->awaiting_input = true;
    uint64_t started = kernel_now();
    bool is_ready;
    do
        is_ready =
            KERNEL(poll, (&(struct pollfd){CHANNEL_FD_INPUT, POLLIN, 0}), 1, NAP_MILLISECONDS) > 0;
    while (!is_ready && kernel_now() - started < plan.model.patience);
    search->awaiting_input = false;
    if (!is_ready)
        run_caveat(CAVEAT_SILENT_INPUT, "");
    return is_ready;
}

static void fill_spool(uint64_t wanted) {
    static char chunk[CHUNK_BYTES];
    lock_spool(F_WRLCK);
    for (long length; !search->input_ended && (uint64_t)(length = spool_bytes()) < wanted;) {
        long got = await_input() ? KERNEL(read, CHANNEL_FD_INPUT, chunk, sizeof chunk) : 0;
        if (got > 0 && length + got > MAX_INPUT_BYTES)
            link_break("standard input is past the limit of 512 MiB; give the program a file", 0);
        if (got > 0 && (got = KERNEL(pwrite64, CHANNEL_FD_SPOOL, chunk, got, length)) < 0)
            link_break("cannot spool standard input", got);
        if (got <= 0 && got != -EINTR && got != -EAGAIN)
            search->input_ended = true;
    }
    lock_spool(F_UNLCK);
}

long streams_read(void *buffer, size_t bytes) {
    if (!search->input_ended && !run_is_detached())
        fill_spool(job->input_length + bytes);
    long got = KERNEL(pread64, CHANNEL_FD_SPOOL, buffer, bytes, job->input_length);
    job->input_length += got > 0 ? got : 0;
    return got;
}

long streams_write(int descriptor, const void *buffer, size_t bytes) {
    const char *end = (const char *)buffer + bytes;
    if (!buffer && bytes)
        return -EFAULT;
    job->output_length += bytes;
    for (size_t left = lesser(bytes, OUTPUT_BYTES), piece; left > 0; left -= piece) {
        size_t offset = (job->output_length - left) % OUTPUT_BYTES;
        piece = lesser(left, OUTPUT_BYTES - offset);
        memcpy(job->output + offset, end - left, piece);
    }
    for (size_t left = plan.forward_output ? bytes : 0; left > 0;) {
        long written = KERNEL(write, descriptor, end - left, left);
        if (written < 0 && written != -EINTR && written != -EAGAIN)
            break;
        left -= written > 0 ? written : 0;
    }
    return (long)bytes;
}

void streams_prepare(void) {
    void (*allocate)(FILE *) = libc_symbol("_IO_doallocbuf");
    if (descriptors_get(stdout->_fileno).kind == DESCRIPTOR_OUTPUT)
        allocate(stdout);
}

static bool capture_buffer(FILE *stream) {
    if (stream != stdout || stream->_mode > 0 ||
        descriptors_get(stream->_fileno).kind != DESCRIPTOR_OUTPUT)
        return false;
    if (stream->_IO_write_ptr > stream->_IO_write_base)
        streams_write(stream->_fileno, stream->_IO_write_base,
                      stream->_IO_write_ptr - stream->_IO_write_base);
    stream->_IO_write_ptr = stream->_IO_write_base;
    return true;
}

void streams_flush(void) {
    for (FILE *stream = _IO_list_all; stream; stream = stream->_chain)
        if (stream->_mode > 0 || (stream->_IO_write_ptr > stream->_IO_write_base &&
                                  (engine_commence(), !capture_buffer(stream))))
            fflush_unlocked(stream);
}

void streams_salvage(void) {
    // The run may have overwritten the stream, so its buffer must still look like one.
    if (stdout->_IO_write_base == stdout->_IO_buf_base &&
        stdout->_IO_write_ptr <= stdout->_IO_buf_end)
        capture_buffer(stdout);
}
