#include "runtime/machine/link.h"

#include "runtime/machine/kernel.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

struct plan plan;

static bool is_open;

static void map_shared(void *address, size_t bytes, int descriptor) {
    long result = KERNEL(mmap, address, bytes, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_NORESERVE | MAP_FIXED_NOREPLACE, descriptor, 0);
    if (kernel_failed(result))
        link_break("cannot map the memory shared with heddle", result);
}

void link_open(void) {
    map_shared(search, sizeof *search, CHANNEL_FD_SEARCH);
    map_shared(job, sizeof *job, CHANNEL_FD_JOB);
    plan = search->plan;
    is_open = true;
    job->state = JOB_RUNNING;
}

void link_bequeath(bool survive) {
    for (int descriptor = CHANNEL_FD_SEARCH; descriptor < LINK_FD_PAGEMAP; descriptor++)
        KERNEL(fcntl, descriptor, F_SETFD, survive ? 0 : FD_CLOEXEC);
}

void link_sever(void) {
    layout_map(LAYOUT_SEARCH, sizeof *search, PROT_READ | PROT_WRITE);
    layout_map(LAYOUT_JOB, sizeof *job, PROT_READ | PROT_WRITE);
    is_open = false;
}

void link_break(const char *message, long error) {
    char text[MESSAGE_BYTES];
    int length = snprintf(text, sizeof text, "%s%s%s", message, error ? ": " : "",
                          error ? strerrordesc_np((int)-error) : "");
    if (is_open) {
        memcpy(job->outcome.message, text, sizeof text);
        job->state = JOB_BROKEN;
    } else {
        KERNEL(write, 2, text, length);
    }
    kernel_exit(2);
}
