// A module's symbols by address. libdw's own lookup reads them all each time, and prefers a global
// label of no size to the static variable that begins there.
#pragma once

#include <elfutils/libdwfl.h>
#include <glib.h>

GArray *symtab_read(Dwfl_Module *module);

// The name of the symbol whose extent holds an address, or NULL.
const char *symtab_find(const GArray *symtab, uintptr_t address, uint64_t *offset);
