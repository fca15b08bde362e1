// Small readers for DWARF's entries, which it calls DIEs.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (Dwarf_Die child, *more_##child = dwarf_child(parent, &(child)) ? NULL : &(child);         \
         more_##child; more_##child = dwarf_siblingof(&(child), &(child)) ? NULL : &(child))

// These also look in the declaration that an entry completes. NULL, 0 or false means no attribute.
static inline const char *die_text(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static inline Dwarf_Word die_number(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value);
    return value;
}

// `type` may be `die`.
static inline bool die_type(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

// Where it is declared, or NULL. dwarf_decl_file would abort on a split unit.
static inline const char *die_file(Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (!dwarf_attr_integrate(die, DW_AT_decl_file, &attribute) ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, die_number(die, DW_AT_decl_file), NULL, NULL);
}

// Of a type, in bytes; 0 if it is incomplete.
static inline Dwarf_Word die_size(Dwarf_Die *type) {
    Dwarf_Word size = 0;
    return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}
