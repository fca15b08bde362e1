#include "runtime/machine/unwind.h"

#include "runtime/machine/kernel.h"
#include "runtime/machine/link.h"

#include <execinfo.h>
#include <link.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

enum { RUNTIME_FRAMES = 16 };

static jmp_buf escape;
static volatile bool is_unwinding;

void unwind_prepare(void) {
    void *frame;
    backtrace(&frame, 1);
}

void unwind_stack(struct stack *stack, uintptr_t fault) {
    static void *frames[MAX_FRAMES + RUNTIME_FRAMES + 1];
    memset(frames, 0, sizeof frames);
    is_unwinding = true;
    if (!_setjmp(escape))
        backtrace(frames, COUNT_OF(frames) - 1);
    is_unwinding = false;

    struct span runtime = layout_runtime();
    stack->depth = 0;
    for (void **frame = frames; *frame && stack->depth < MAX_FRAMES; frame++) {
        uintptr_t address = (uintptr_t)*frame;
        if (!span_contains(runtime, address))
            stack->frames[stack->depth++] = address + (address == fault);
    }
}

void unwind_recover(void) {
    if (is_unwinding)
        _longjmp(escape, 1);
}

static int list_module(struct dl_phdr_info *info, UNUSED size_t size, void *count) {
    uint32_t index = (*(uint32_t *)count)++;
    struct module *module = &job->modules[index];
    struct span span = {UINTPTR_MAX, 0};
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t begin = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD)
            span = (struct span){lesser(span.begin, begin),
                                 greater(span.end, begin + segment->p_memsz)};
    }
    module->bias = info->dlpi_addr;
    module->begin = span.begin;
    module->end = span.end;
    if (index == 0) {
        long length = KERNEL(readlink, "/proc/self/exe", module->path, PATH_BYTES - 1);
        module->path[length > 0 ? length : 0] = '\0';
    } else {
        snprintf(module->path, PATH_BYTES, "%s", info->dlpi_name);
    }
    return index + 1 == MAX_MODULES;
}

void unwind_list_modules(void) {
    uint32_t count = 0;
    dl_iterate_phdr(list_module, &count);
    job->module_count = count;
}
