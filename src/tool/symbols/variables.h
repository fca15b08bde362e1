// Finds the variable that an address is in.
#pragma once

#include "tool/symbols/symbols.h"

struct variable {
    const char *name; // interned; NULL if none was found
    uintptr_t begin;
    bool has_type;
    bool is_array; // of `type`
    Dwarf_Die type;
};

struct variable variables_find_global(struct symbols *symbols, uintptr_t address);
struct variable variables_find_local(struct symbols *symbols, const struct home *frame,
                                     uintptr_t address);

// A heap block has no declared type. It is taken to hold the one type of its size to which the
// variables point where it is allocated or accessed, and the variable is named after that type.
struct variable variables_infer_block(struct symbols *symbols, const struct home *block,
                                      const struct stack *allocation, const struct stack *access);
