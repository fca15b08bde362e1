// What a variable's type says about its bytes.
#pragma once

#include "tool/symbols/die.h"

#include <glib.h>
#include <stdint.h>

// A number, truth value, enumeration or pointer that the user's source can name.
struct scalar {
    Dwarf_Die type;
    uint32_t size;   // 0 if there is no such thing
    uint32_t offset; // from its start to the byte that was asked about
};

// Appends the way from a variable of `type` to the `size` bytes at `offset`, such as "[2].lock". It
// leaves out the members that libraries keep to themselves, so an atomic is one scalar.
struct scalar types_descend(Dwarf_Die *type, uint64_t offset, uint64_t size, GString *name);

bool types_is_pointer(const struct scalar *scalar);

// The name of a value, such as "true" or "PENDING", interned. NULL if it is best shown as the
// signed number that `*value` then is.
const char *types_name_value(const struct scalar *scalar, uint64_t *value);
