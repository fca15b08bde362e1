#include "tool/symbols/unit.h"

struct extent {
    Dwarf_Addr begin, end;
    Dwarf_Die function;
};

static void add_function(struct unit *unit, Dwarf_Die *function) {
    struct extent extent = {.function = *function};
    Dwarf_Addr base;
    // The linker puts the functions that it discards at 0.
    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(function, next, &base, &extent.begin, &extent.end)) > 0;)
        if (extent.begin)
            g_array_append_val(unit->functions, extent);
}

static void add_variable(struct unit *unit, Dwarf_Die *variable) {
    Dwarf_Attribute location, indexed;
    Dwarf_Op *program;
    size_t length;
    if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &location), &program, &length) ||
        length != 1)
        return;
    Dwarf_Addr address = program->atom == DW_OP_addr ? program->number : 0;
    if ((program->atom == DW_OP_addrx || program->atom == DW_OP_GNU_addr_index) &&
        !dwarf_getlocation_attr(&location, program, &indexed))
        dwarf_formaddr(&indexed, &address);
    if (address)
        g_hash_table_insert(unit->globals, (void *)address, g_memdup2(variable, sizeof *variable));
}

// The code of a lambda or a local class may be described inside the function that declares it.
static void add_children(struct unit *unit, Dwarf_Die *parent) {
    FOR_EACH_CHILD (child, parent) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram)
            add_function(unit, &child);
        if (tag == DW_TAG_variable)
            add_variable(unit, &child);
        if (tag != DW_TAG_inlined_subroutine)
            add_children(unit, &child);
    }
}

struct unit *unit_new(Dwarf_Die *die, Dwarf_Addr bias) {
    struct unit *unit = g_new(struct unit, 1);
    *unit = (struct unit){*die, bias, g_array_new(false, false, sizeof(struct extent)),
                          g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    // With -gsplit-dwarf, the unit is only a skeleton, and its entries are in a file of their own.
    uint8_t type = 0;
    Dwarf_Die split;
    dwarf_cu_info(die->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    add_children(unit, type == DW_UT_skeleton ? &split : die);
    return unit;
}

void unit_free(struct unit *unit) {
    g_array_unref(unit->functions);
    g_hash_table_unref(unit->globals);
    g_free(unit);
}

// A block with no addresses of its own may still hold calls that have some.
static bool add_scopes(GArray *scopes, Dwarf_Die *parent, Dwarf_Addr address) {
    FOR_EACH_CHILD (child, parent) {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_lexical_block && tag != DW_TAG_inlined_subroutine)
            continue;
        bool holds = dwarf_haspc(&child, address) > 0;
        if (!holds && tag != DW_TAG_lexical_block)
            continue;
        g_array_append_val(scopes, child);
        if (add_scopes(scopes, &child, address) || holds)
            return true;
        g_array_set_size(scopes, scopes->len - 1);
    }
    return false;
}

GArray *unit_scopes(const struct unit *unit, Dwarf_Addr address) {
    GArray *scopes = g_array_new(false, false, sizeof(Dwarf_Die));
    for (guint i = 0; i < unit->functions->len && !scopes->len; i++) {
        struct extent *extent = &g_array_index(unit->functions, struct extent, i);
        if (extent->begin <= address && address < extent->end) {
            g_array_append_val(scopes, extent->function);
            add_scopes(scopes, &extent->function, address);
        }
    }
    return scopes;
}
