#include "tool/symbols/symtab.h"

#include <stdbool.h>

struct symbol {
    uintptr_t begin;
    uint64_t size;
    const char *name;
};

// Of aliases, the one with the fewest underscores comes last, and so is the one that is found.
static int by_address(const void *a, const void *b) {
    const struct symbol *first = a, *second = b;
    if (first->begin != second->begin)
        return first->begin < second->begin ? -1 : 1;
    return (int)strspn(second->name, "_") - (int)strspn(first->name, "_");
}

GArray *symtab_read(Dwfl_Module *module) {
    GArray *symtab = g_array_new(false, false, sizeof(struct symbol));
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym entry;
        GElf_Addr begin;
        const char *name = dwfl_module_getsym_info(module, i, &entry, &begin, NULL, NULL, NULL);
        if (name && entry.st_size && entry.st_shndx != SHN_UNDEF &&
            GELF_ST_TYPE(entry.st_info) != STT_TLS)
            g_array_append_vals(symtab, &(struct symbol){begin, entry.st_size, name}, 1);
    }
    g_array_sort(symtab, by_address);
    return symtab;
}

const char *symtab_find(const GArray *symtab, uintptr_t address, uint64_t *offset) {
    guint low = 0, high = symtab->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(symtab, struct symbol, middle).begin <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct symbol *symbol = low ? &g_array_index(symtab, struct symbol, low - 1) : NULL;
    if (!symbol || address - symbol->begin >= symbol->size)
        return NULL;
    *offset = address - symbol->begin;
    return symbol->name;
}
