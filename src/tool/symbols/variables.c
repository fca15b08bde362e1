#include "tool/symbols/variables.h"

#include "tool/base/text.h"

enum {
    SHARED_COUNTS_BYTES = 16, // what std::make_shared puts before its object
    SMALLEST_ELEMENT = 16,    // smaller sizes divide nearly any block
    SEARCHED_FRAMES = 2,      // of those that have pointers to the user's types
};

static bool is_declared_by_system(Dwarf_Die *die) {
    const char *file = die_file(die);
    return file && symbols_is_system(file);
}

struct variable variables_find_global(struct symbols *symbols, uintptr_t address) {
    uint64_t offset = 0;
    struct variable variable = {.name = symbols_name(symbols, address, &offset)};
    variable.begin = address - offset;
    Dwarf_Die *die = variable.name ? symbols_global(symbols, variable.begin) : NULL;
    variable.has_type = die && !is_declared_by_system(die) && die_type(die, &variable.type);
    return variable;
}

// Evaluates the simple locations that compilers give to what lives in memory; otherwise 0.
static uintptr_t evaluate(Dwarf_Die *die, unsigned name, Dwarf_Addr instruction,
                          const struct home *frame, uintptr_t base) {
    Dwarf_Attribute attribute;
    Dwarf_Op *program;
    size_t length;
    if (dwarf_getlocation_addr(dwarf_attr(die, name, &attribute), instruction, &program, &length,
                               1) != 1 ||
        length != 1)
        return 0;
    switch (program->atom) {
    case DW_OP_call_frame_cfa:
        return frame->end;
    case DW_OP_fbreg:
        return base ? base + program->number : 0;
    case DW_OP_breg6:
        return frame->frame_pointer + program->number;
    case DW_OP_breg7:
        return frame->begin + program->number;
    case DW_OP_reg6:
        return name == DW_AT_frame_base ? frame->frame_pointer : 0;
    case DW_OP_reg7:
        return name == DW_AT_frame_base ? frame->begin : 0;
    default:
        return 0;
    }
}

static bool is_variable(Dwarf_Die *die) {
    return dwarf_tag(die) == DW_TAG_variable || dwarf_tag(die) == DW_TAG_formal_parameter;
}

struct variable variables_find_local(struct symbols *symbols, const struct home *frame,
                                     uintptr_t address) {
    Dwarf_Addr instruction;
    g_autoptr(GArray) scopes = symbols_scopes(symbols, frame->site - 1, &instruction);
    uintptr_t base = 0;
    for (guint i = 0; i < scopes->len; i++) {
        Dwarf_Die *scope = &g_array_index(scopes, Dwarf_Die, i);
        if (i == 0)
            base = evaluate(scope, DW_AT_frame_base, instruction, frame, 0);
        FOR_EACH_CHILD (child, scope) {
            struct variable variable = {.has_type = true};
            if (!is_variable(&child) || !die_type(&child, &variable.type))
                continue;
            variable.begin = evaluate(&child, DW_AT_location, instruction, frame, base);
            variable.name = text_intern(die_text(&child, DW_AT_name));
            if (variable.name && variable.begin &&
                address - variable.begin < die_size(&variable.type))
                return variable;
        }
    }
    return (struct variable){0};
}

// The structure of the user's own that a variable points or refers to.
static bool find_target(Dwarf_Die *variable, struct variable *target) {
    Dwarf_Die type;
    if (!is_variable(variable) || !die_type(variable, &type) || dwarf_peel_type(&type, &type) ||
        (dwarf_tag(&type) != DW_TAG_pointer_type && dwarf_tag(&type) != DW_TAG_reference_type) ||
        !die_type(&type, &type) || dwarf_peel_type(&type, &target->type))
        return false;
    int tag = dwarf_tag(&target->type);
    if (tag != DW_TAG_structure_type && tag != DW_TAG_class_type)
        return false;
    const char *name = dwarf_diename(&target->type);
    name = name ? name : dwarf_diename(&type);
    if (!name || is_declared_by_system(&target->type) || !die_size(&target->type))
        return false;
    g_autofree char *bare = g_strndup(name, strcspn(name, "<"));
    target->name = text_intern(bare);
    return target->has_type = true;
}

// Of struct variable, one for each name.
static GArray *list_targets(struct symbols *symbols, const struct stack *stack) {
    GArray *targets = g_array_new(false, false, sizeof(struct variable));
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0, searched = 0;
         i < MIN(stack->depth, MAX_FRAMES) && searched < SEARCHED_FRAMES; i++) {
        guint before = targets->len;
        g_autoptr(GArray) scopes = symbols_scopes(symbols, stack->frames[i] - 1, &(Dwarf_Addr){0});
        for (guint j = 0; j < scopes->len; j++) {
            FOR_EACH_CHILD (child, &g_array_index(scopes, Dwarf_Die, j)) {
                struct variable target = {0};
                if (find_target(&child, &target) && g_hash_table_add(names, (void *)target.name))
                    g_array_append_val(targets, target);
            }
        }
        searched += targets->len > before;
    }
    return targets;
}

static bool has_name(const GArray *targets, const char *name) {
    for (guint i = 0; i < targets->len; i++)
        if (g_array_index(targets, struct variable, i).name == name)
            return true;
    return false;
}

static bool has_flexible_array(Dwarf_Die *structure) {
    FOR_EACH_CHILD (member, structure) {
        Dwarf_Die type;
        if (dwarf_tag(&member) == DW_TAG_member && die_type(&member, &type) &&
            dwarf_tag(&type) == DW_TAG_array_type && !die_size(&type))
            return true;
    }
    return false;
}

// The only target that fills `size` bytes. Many sizes divide, so for an array to do that, the
// target must be among `witnesses` too.
static struct variable choose(const GArray *targets, uint64_t size, uint64_t alignment,
                              const GArray *witnesses) {
    struct variable chosen = {0};
    for (guint i = 0; i < targets->len; i++) {
        struct variable target = g_array_index(targets, struct variable, i);
        uint64_t each = die_size(&target.type);
        target.is_array = witnesses && each >= SMALLEST_ELEMENT && size % each == 0 &&
                          has_name(witnesses, target.name) && !has_flexible_array(&target.type);
        if (!target.is_array && size - each >= alignment)
            continue;
        if (chosen.name)
            return (struct variable){0};
        chosen = target;
    }
    return chosen;
}

static bool is_make_shared(struct symbols *symbols, const struct stack *allocation) {
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));
    for (uint32_t i = 0; i < MIN(allocation->depth, MAX_FRAMES); i++)
        symbols_frames(symbols, allocation->frames[i], frames);
    for (guint i = 0; i < frames->len && g_array_index(frames, struct frame, i).system; i++)
        if (strstr(g_array_index(frames, struct frame, i).function, "::__shared_count"))
            return true;
    return false;
}

struct variable variables_infer_block(struct symbols *symbols, const struct home *block,
                                      const struct stack *allocation, const struct stack *access) {
    g_autoptr(GArray) makers = list_targets(symbols, allocation);
    g_autoptr(GArray) users = list_targets(symbols, access);
    bool is_shared = is_make_shared(symbols, allocation);
    uintptr_t begin = block->begin + (is_shared ? SHARED_COUNTS_BYTES : 0);
    uint64_t size = block->end - begin, alignment = is_shared ? sizeof(void *) : 1;
    struct variable variable = choose(makers, size, alignment, NULL);
    if (!variable.name)
        variable = choose(users, size, alignment, NULL);
    if (!variable.name && !is_shared)
        variable = choose(users, size, alignment, makers);
    variable.begin = variable.name ? begin : block->begin;
    return variable;
}
