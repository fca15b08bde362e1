#include "runtime/posix/process/finalizers.h"

#include "runtime/machine/layout.h"

#include <link.h>
#include <string.h>

enum { MAX_SORTED = 256, MAX_FUNCTIONS = 2048 };

typedef void finalizer(void);

// In the order of construction, so they are called from the end.
static finalizer *functions[MAX_FUNCTIONS], *loader_finalizer;
static size_t function_count;
static RUN_STATE bool is_valid;

static const struct link_map *visited[MAX_SORTED];
static size_t visited_count;

static uintptr_t value_of(const struct link_map *module, long tag) {
    for (const ElfW(Dyn) *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

// The loader has relocated this entry, except in a module whose table is read-only.
static const char *strings_of(const struct link_map *module) {
    uintptr_t address = value_of(module, DT_STRTAB);
    return (const char *)(address < module->l_addr ? address + module->l_addr : address);
}

static const struct link_map *find_module(const char *name) {
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next) {
        uintptr_t own_name = value_of(module, DT_SONAME);
        if (strcmp(basename(module->l_name), basename(name)) == 0 ||
            (own_name && strcmp(strings_of(module) + own_name, name) == 0))
            return module;
    }
    return NULL;
}

static void add_function(uintptr_t address) {
    if (function_count == MAX_FUNCTIONS)
        is_valid = false;
    else
        functions[function_count++] = (finalizer *)address;
}

// Depth first from the last module to the first, as the loader goes.
static void visit(const struct link_map *module) {
    for (size_t i = 0; i < visited_count; i++)
        if (visited[i] == module)
            return;
    if (!module || visited_count == MAX_SORTED) {
        is_valid = false;
        return;
    }
    visited[visited_count++] = module;
    for (const ElfW(Dyn) *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED)
            visit(find_module(strings_of(module) + entry->d_un.d_val));
    if (span_contains(layout_runtime(), (uintptr_t)module->l_ld))
        return;
    if (value_of(module, DT_FINI))
        add_function(module->l_addr + value_of(module, DT_FINI));
    const uintptr_t *array = (const uintptr_t *)(module->l_addr + value_of(module, DT_FINI_ARRAY));
    for (size_t i = 0; i < value_of(module, DT_FINI_ARRAYSZ) / sizeof *array; i++)
        add_function(array[i]);
}

void finalizers_prepare(void) {
    const struct link_map *module = _r_debug.r_map;
    while (module->l_next)
        module = module->l_next;
    for (is_valid = true; module; module = module->l_prev)
        visit(module);
}

void finalizers_invalidate(void) {
    is_valid = false;
}

static void run_all(void) {
    if (UNLIKELY(!is_valid)) {
        loader_finalizer();
        return;
    }
    for (size_t i = function_count; i > 0; i--)
        functions[i - 1]();
}

void (*finalizers_replace(void (*original)(void)))(void) {
    loader_finalizer = original;
    return original ? run_all : NULL;
}
