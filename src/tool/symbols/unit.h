// An index of one compilation unit. Addresses here are the file's own, without the module's bias.
#pragma once

#include "tool/symbols/die.h"

#include <glib.h>

struct unit {
    Dwarf_Die die;
    Dwarf_Addr bias;
    GArray *functions;   // of struct extent
    GHashTable *globals; // from an address to the Dwarf_Die * of the variable that begins there
};

struct unit *unit_new(Dwarf_Die *die, Dwarf_Addr bias);
void unit_free(struct unit *unit);

// The function, blocks and inlined calls that hold an instruction, as Dwarf_Dies, outermost first.
GArray *unit_scopes(const struct unit *unit, Dwarf_Addr address);
