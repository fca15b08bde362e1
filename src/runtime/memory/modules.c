#include "runtime/memory/modules.h"

#include "channel/channel.h"
#include "runtime/machine/hash.h"
#include "runtime/machine/layout.h"
#include "wrappers/stamp.h"

#include <link.h>
#include <stdio.h>
#include <string.h>

static const struct runtime {
    const char *prefix;
    enum module_kind kind;
} runtimes[] = {
    {"libc.so", MODULE_C_RUNTIME},        {"libm.so", MODULE_C_RUNTIME},
    {"libmvec.so", MODULE_C_RUNTIME},     {"libpthread.so", MODULE_C_RUNTIME},
    {"libdl.so", MODULE_C_RUNTIME},       {"librt.so", MODULE_C_RUNTIME},
    {"libutil.so", MODULE_C_RUNTIME},     {"libresolv.so", MODULE_C_RUNTIME},
    {"libnss_", MODULE_C_RUNTIME},        {"ld-linux", MODULE_C_RUNTIME},
    {"linux-vdso", MODULE_C_RUNTIME},     {"libgcc_s.so", MODULE_C_RUNTIME},
    {"libheddle.so", MODULE_C_RUNTIME},   {"libstdc++.so", MODULE_CXX_RUNTIME},
    {"libc++.so", MODULE_CXX_RUNTIME},    {"libc++abi.so", MODULE_CXX_RUNTIME},
    {"libunwind.so", MODULE_CXX_RUNTIME},
};

struct query {
    uintptr_t address;
    uint32_t segment_flag; // which segments to look in
    enum module_kind kind;
    uint64_t location;
};

// The executable's is empty.
static const char *name_of(const struct dl_phdr_info *module) {
    return basename(module->dlpi_name);
}

static enum module_kind kind_of(const struct dl_phdr_info *module) {
    for (const struct runtime *row = runtimes; row < runtimes + COUNT_OF(runtimes); row++)
        if (strncmp(name_of(module), row->prefix, strlen(row->prefix)) == 0)
            return row->kind;
    return module->dlpi_addr == layout_runtime().begin ? MODULE_C_RUNTIME : MODULE_PROGRAM;
}

static struct span span_of(const struct dl_phdr_info *module, const ElfW(Phdr) * segment) {
    uintptr_t begin = module->dlpi_addr + segment->p_vaddr;
    return (struct span){begin, begin + segment->p_memsz};
}

static int answer(struct dl_phdr_info *module, UNUSED size_t size, void *context) {
    struct query *query = context;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & query->segment_flag) ||
            !span_contains(span_of(module, segment), query->address))
            continue;
        uintptr_t name = (uintptr_t)name_of(module);
        uint64_t hash = hash_span((struct span){name, name + strlen(name_of(module))}, 0);
        query->location =
            hash % LOCATION_ON_TOP >> 32 << 32 | (uint32_t)(query->address - module->dlpi_addr);
        query->kind = kind_of(module);
        return true;
    }
    return false;
}

static struct query ask(uintptr_t address, uint32_t segment_flag) {
    struct query query = {.address = address, .segment_flag = segment_flag};
    dl_iterate_phdr(answer, &query);
    return query;
}

enum module_kind modules_kind_of_data(uintptr_t address) {
    return ask(address, PF_W).kind;
}

enum module_kind modules_kind(uintptr_t address) {
    return ask(address, PF_X).kind;
}

uint64_t modules_locate(uintptr_t address) {
    return ask(address, PF_X).location;
}

// Notes are aligned to four bytes, so the stamp may be at any such place in their segments.
static const struct stamp *find_stamp(const struct dl_phdr_info *module) {
    for (int i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_NOTE)
            continue;
        struct span span = span_of(module, &module->dlpi_phdr[i]);
        for (; span.begin + sizeof(struct stamp) <= span.end; span.begin += 4) {
            const struct stamp *stamp = (const struct stamp *)span.begin;
            if (stamp->header.n_descsz == sizeof stamp->gap &&
                memcmp(stamp->owner, STAMP_OWNER, sizeof STAMP_OWNER) == 0)
                return stamp;
        }
    }
    return NULL;
}

static struct {
    unsigned long long loads; // how many modules had been loaded when `text` was worked out
    char text[sizeof((struct stamp){0}.gap)];
} gap;

static int find_gap(struct dl_phdr_info *module, UNUSED size_t size, void *is_first) {
    if (*(bool *)is_first && (gap.loads == module->dlpi_adds || *gap.text))
        return true;
    *(bool *)is_first = false;
    gap.loads = module->dlpi_adds;
    if (kind_of(module) != MODULE_PROGRAM)
        return false;
    const struct stamp *stamp = find_stamp(module);
    if (stamp)
        memcpy(gap.text, stamp->gap, sizeof gap.text - 1);
    else
        snprintf(gap.text, sizeof gap.text, "%s was not built with heddle cc",
                 *name_of(module) ? name_of(module) : "the program");
    return *gap.text;
}

const char *modules_gap(void) {
    dl_iterate_phdr(find_gap, &(bool){true});
    return *gap.text ? gap.text : NULL;
}
