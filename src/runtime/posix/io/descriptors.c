#include "runtime/posix/io/descriptors.h"

#include "runtime/engine/queue.h"
#include "runtime/machine/kernel.h"
#include "runtime/machine/snapshot.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

enum { MAX_DESCRIPTORS = 1 << 14, STANDARD = 3, MAX_INHERITED = 64 };

// Linux's numbers for /dev/null, /dev/random and their kin.
enum { MEMORY_DEVICES = 1, RANDOM_DEVICE = 8, URANDOM_DEVICE = 9 };

static RUN_STATE struct {
    int limit;
    bool has_new, moved_inherited;
    struct descriptor entries[MAX_DESCRIPTORS];
} table;

static struct inherited {
    bool is_open;
    long flags, offset;
} inherited[MAX_INHERITED];

static ino_t input_pipe, output_pipe;

enum descriptor_kind descriptors_classify(long number) {
    struct stat status = {0};
    if (link_owns(number) || KERNEL(fstat, number, &status) != 0)
        return DESCRIPTOR_CLOSED;
    switch (status.st_mode & S_IFMT) {
    case S_IFREG:
    case S_IFDIR:
    case S_IFBLK:
    case S_IFLNK:
        return DESCRIPTOR_FILE;
    case S_IFIFO:
        return status.st_ino == input_pipe    ? DESCRIPTOR_INPUT
               : status.st_ino == output_pipe ? DESCRIPTOR_OUTPUT
                                              : DESCRIPTOR_FOREIGN;
    case S_IFSOCK:
        return DESCRIPTOR_SOCKET;
    case S_IFCHR:
        if (major(status.st_rdev) != MEMORY_DEVICES)
            return DESCRIPTOR_FOREIGN;
        return minor(status.st_rdev) == RANDOM_DEVICE || minor(status.st_rdev) == URANDOM_DEVICE
                   ? DESCRIPTOR_RANDOM
                   : DESCRIPTOR_FILE;
    default:
        return DESCRIPTOR_FOREIGN;
    }
}

static void record(long number, struct descriptor descriptor) {
    table.entries[number] = descriptor;
    table.limit = (int)greater(table.limit, number + 1);
}

// After an exec, the copy is already there, and is the pipe from the tool.
static ino_t identify_pipe(int standard, int copy) {
    struct stat status = {0};
    if (KERNEL(fstat, copy, &status) != 0) {
        KERNEL(dup3, standard, copy, O_CLOEXEC);
        KERNEL(fstat, copy, &status);
    }
    return status.st_ino;
}

void descriptors_boot(void) {
    input_pipe = identify_pipe(0, LINK_FD_INPUT_PIPE);
    output_pipe = identify_pipe(1, LINK_FD_OUTPUT_PIPE);
    for (int number = 0; number < MAX_INHERITED; number++) {
        long flags = KERNEL(fcntl, number, F_GETFL);
        if (flags < 0)
            continue;
        inherited[number] = (struct inherited){true, flags, KERNEL(lseek, number, 0, SEEK_CUR)};
        record(number, (struct descriptor){.kind = descriptors_classify(number)});
        if (number < STANDARD)
            KERNEL(dup3, number, LINK_FD_STANDARD + number, O_CLOEXEC);
    }
}

void descriptors_rewind(void) {
    for (int number = 0; number < MAX_INHERITED; number++) {
        if (!inherited[number].is_open)
            continue;
        KERNEL(fcntl, number, F_SETFL, inherited[number].flags);
        if (inherited[number].offset >= 0)
            KERNEL(lseek, number, inherited[number].offset, SEEK_SET);
    }
}

void descriptors_undo(void) {
    for (int number = 0; UNLIKELY(table.has_new) && number < table.limit; number++)
        if (table.entries[number].is_new)
            KERNEL(close, number);
    if (LIKELY(!table.moved_inherited))
        return;
    for (int number = 0; number < STANDARD; number++)
        KERNEL(dup2, LINK_FD_STANDARD + number, number);
    descriptors_rewind();
}

struct descriptor descriptors_get(long number) {
    number = (int)number;
    if ((unsigned long)number < MAX_DESCRIPTORS && table.entries[number].kind)
        return table.entries[number];
    return (struct descriptor){.kind = descriptors_classify(number)};
}

long descriptors_add(long result, enum descriptor_kind kind, int index) {
    if (result >= MAX_DESCRIPTORS) {
        snapshot_taint();
    } else if (result >= 0) {
        record(result, (struct descriptor){kind, true, index});
        table.has_new = true;
    }
    return result;
}

void descriptors_note_change(long number) {
    if ((unsigned)number < MAX_INHERITED && !table.entries[(int)number].is_new)
        table.moved_inherited |= inherited[(int)number].is_open;
}

void descriptors_remove(long number) {
    descriptors_note_change(number);
    bool is_listed = (unsigned)number < MAX_DESCRIPTORS;
    if ((unsigned)number >= STANDARD && !(is_listed && table.entries[(int)number].is_new) &&
        descriptors_get(number).kind)
        snapshot_taint();
    if (is_listed && table.entries[(int)number].kind)
        table.entries[(int)number] = (struct descriptor){0};
}

int descriptors_limit(void) {
    return table.limit;
}

int descriptors_find(enum descriptor_kind kind, int index) {
    for (int number = 0; number < table.limit; number++)
        if (table.entries[number].kind == kind && table.entries[number].index == index)
            return number;
    return -1;
}

void descriptors_drain(int number) {
    uint64_t count;
    if (KERNEL(poll, (&(struct pollfd){number, POLLIN, 0}), 1, 0) > 0)
        KERNEL(read, number, &count, sizeof count);
}

bool descriptors_changed(void) {
    return queue_recheck(DESCRIPTORS_OBJECT);
}
