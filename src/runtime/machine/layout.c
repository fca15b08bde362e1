#include "runtime/machine/layout.h"

#include "runtime/machine/kernel.h"
#include "runtime/machine/link.h"

#include <string.h>
#include <sys/mman.h>

uintptr_t layout_program;

extern HIDDEN const char __ehdr_start[], _end[];

void layout_map(uintptr_t address, size_t bytes, int protection) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    long result = KERNEL(mmap, address, bytes, protection, flags, -1, 0);
    if (kernel_failed(result))
        link_break("cannot reserve address space (is `ulimit -v` set?)", result);
}

void *layout_reserve(size_t bytes) {
    static uintptr_t next = LAYOUT_PRIVATE;
    uintptr_t address = next;
    next += align_up(bytes, PAGE_BYTES);
    layout_map(address, bytes, PROT_READ | PROT_WRITE);
    return (void *)address;
}

void layout_discard(void *memory, size_t bytes) {
    uintptr_t begin = (uintptr_t)memory, end = begin + bytes;
    uintptr_t first = lesser(align_up(begin, PAGE_BYTES), end);
    uintptr_t last = greater(align_down(end, PAGE_BYTES), first);
    memset(memory, 0, first - begin);
    KERNEL(madvise, first, last - first, MADV_DONTNEED);
    memset((void *)last, 0, end - last);
}

struct span layout_runtime(void) {
    return (struct span){(uintptr_t)__ehdr_start, align_up((uintptr_t)_end, PAGE_BYTES)};
}
