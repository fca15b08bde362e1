#include "runtime/machine/pages.h"

#include "runtime/machine/kernel.h"
#include "runtime/machine/link.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

// Bits of an entry in /proc/self/pagemap.
#define PAGE_EXCLUSIVE (1ULL << 56)
#define PAGE_FILE (1ULL << 61)
#define PAGE_SWAPPED (1ULL << 62)
#define PAGE_PRESENT (1ULL << 63)

static bool pagemap_is_open;

static long open_proc(const char *path) {
    long descriptor = KERNEL(open, path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        link_break("cannot read /proc/self", descriptor);
    return descriptor;
}

// "begin-end rwxp offset device inode path"
static struct mapping parse_mapping(char *line) {
    struct mapping mapping;
    mapping.span.begin = strtoul(line, &line, 16);
    mapping.span.end = strtoul(line + 1, &line, 16);
    mapping.protection = (line[1] == 'r' ? PROT_READ : 0) | (line[2] == 'w' ? PROT_WRITE : 0) |
                         (line[3] == 'x' ? PROT_EXEC : 0);
    mapping.shared = line[4] == 's';
    mapping.from_file = strchr(line, '/') != NULL;
    return mapping;
}

void pages_each_mapping(void (*visit)(const struct mapping *)) {
    enum { MAPS_BYTES = 64 << 20 };
    char *text = layout_reserve(MAPS_BYTES);
    long descriptor = open_proc("/proc/self/maps");
    for (long length = 0, got = 1; got > 0; length += got)
        got = KERNEL(read, descriptor, text + length, MAPS_BYTES - 1 - length);
    KERNEL(close, descriptor);
    for (char *line, *rest = text; (line = strsep(&rest, "\n")) && *line;) {
        struct mapping mapping = parse_mapping(line);
        visit(&mapping);
    }
}

static bool passes(uint64_t entry, enum page_test test) {
    if (entry & PAGE_SWAPPED)
        return true;
    if (test == PAGES_USED)
        return entry & PAGE_PRESENT;
    return (entry & (PAGE_PRESENT | PAGE_FILE | PAGE_EXCLUSIVE)) == (PAGE_PRESENT | PAGE_EXCLUSIVE);
}

void pages_open(void) {
    long descriptor = open_proc("/proc/self/pagemap");
    KERNEL(dup3, descriptor, LINK_FD_PAGEMAP, O_CLOEXEC);
    KERNEL(close, descriptor);
    pagemap_is_open = true;
}

void pages_each(struct span span, enum page_test test, void (*visit)(struct span, void *),
                void *context) {
    static uint64_t entries[2048];
    if (!pagemap_is_open)
        pages_open();
    uintptr_t page = span.begin, run = 0;
    while (page < span.end) {
        size_t wanted = lesser(COUNT_OF(entries), (span.end - page - 1) / PAGE_BYTES + 1);
        long got = KERNEL(pread64, LINK_FD_PAGEMAP, entries, wanted * sizeof *entries,
                          page / PAGE_BYTES * sizeof *entries);
        if (got <= 0)
            link_break("cannot read /proc/self/pagemap", got);
        for (size_t i = 0; i < got / sizeof *entries; i++, page += PAGE_BYTES) {
            bool passed = passes(entries[i], test);
            if (passed && !run)
                run = page;
            if (!passed && run) {
                visit((struct span){run, page}, context);
                run = 0;
            }
        }
    }
    if (run)
        visit((struct span){run, span.end}, context);
}

void pages_forget(void) {
    pagemap_is_open = false;
}

static struct rusage read_usage(void) {
    struct rusage usage = {0};
    KERNEL(getrusage, RUSAGE_THREAD, &usage);
    return usage;
}

uint64_t pages_peak_bytes(void) {
    return (uint64_t)read_usage().ru_maxrss << 10;
}

uint64_t pages_fault_count(void) {
    struct rusage usage = read_usage();
    return usage.ru_minflt + usage.ru_majflt;
}
