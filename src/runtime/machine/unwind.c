#include "runtime/machine/unwind.h"

#include "runtime/machine/kernel.h"
#include "runtime/machine/link.h"
#include "runtime/machine/venture.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unwind.h>

enum { RUNTIME_FRAMES = 16, FRAME_POINTER_REGISTER = 6 };

static struct unwind_frame frames[MAX_FRAMES + RUNTIME_FRAMES];
static size_t frame_count;

void unwind_prepare(void) {
    void *frame;
    backtrace(&frame, 1);
}

// What the unwinder calls a frame's CFA is its stack pointer, and so the end of the frame within.
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, UNUSED void *unused) {
    uintptr_t site = _Unwind_GetIP(context), begin = _Unwind_GetCFA(context);
    if (frame_count)
        frames[frame_count - 1].span.end = begin;
    if (!site || frame_count == COUNT_OF(frames))
        return _URC_END_OF_STACK;
    frames[frame_count] =
        (struct unwind_frame){site, {begin, begin}, _Unwind_GetGR(context, FRAME_POINTER_REGISTER)};
    frame_count++;
    return _URC_NO_REASON;
}

static void walk(UNUSED void *unused) {
    _Unwind_Backtrace(visit, NULL);
}

void unwind_stack(struct stack *stack, uintptr_t fault) {
    frame_count = 0;
    venture_call(walk, NULL);
    struct span runtime = layout_runtime();
    stack->depth = 0;
    for (size_t i = 0; i < frame_count && stack->depth < MAX_FRAMES; i++) {
        if (span_contains(runtime, frames[i].site))
            continue;
        frames[i].site += frames[i].site == fault;
        frames[stack->depth] = frames[i];
        stack->frames[stack->depth++] = frames[i].site;
    }
}

const struct unwind_frame *unwind_latest_frames(void) {
    return frames;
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

// dl_iterate_phdr would take a lock, which a worker that is not running may hold.
struct span unwind_variables(uintptr_t address) {
    struct dl_find_object module;
    if (_dl_find_object((void *)address, &module) != 0)
        return (struct span){0};
    const ElfW(Ehdr) *header = module.dlfo_map_start;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return (struct span){0};
    const ElfW(Phdr) *segments = (const void *)((const char *)header + header->e_phoff);
    struct span span = {0};
    uintptr_t constant_end = 0;
    for (const ElfW(Phdr) *segment = segments; segment < segments + header->e_phnum; segment++) {
        uintptr_t begin = module.dlfo_link_map->l_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            span = (struct span){begin, begin + segment->p_memsz};
        if (segment->p_type == PT_GNU_RELRO)
            constant_end = begin + segment->p_memsz;
    }
    if (span_contains(span, constant_end))
        span.begin = constant_end;
    return span;
}
