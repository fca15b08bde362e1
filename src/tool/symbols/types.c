#include "tool/symbols/types.h"

#include "tool/base/text.h"

#include <inttypes.h>

// Guards against damaged debug information, in which a type may contain itself.
enum { DEEPEST = 64 };

struct descent {
    Dwarf_Die type;
    uint64_t offset, size;
    uint64_t unnamed; // the offset within the last thing that `name` names
    bool is_private;  // its value means nothing alone: part of a library's type or a string
    GString *name;
};

static bool is_reserved(const char *name) {
    return name[0] == '_' &&
           (name[1] == '_' || g_ascii_isupper(name[1]) || g_str_has_prefix(name, "_vptr"));
}

// Takes off typedefs and qualifiers.
static bool peel(struct descent *descent) {
    for (int i = 0; i < DEEPEST; i++) {
        int tag = dwarf_tag(&descent->type);
        if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
            tag != DW_TAG_atomic_type && tag != DW_TAG_restrict_type)
            return true;
        const char *name = dwarf_diename(&descent->type);
        descent->is_private |=
            name && (g_str_has_prefix(name, "pthread_") || g_str_equal(name, "thrd_t"));
        if (!die_type(&descent->type, &descent->type))
            break;
    }
    return false;
}

static bool enter_element(struct descent *descent) {
    Dwarf_Die element;
    if (descent->is_private || !die_type(&descent->type, &element))
        return false;
    // The first dimension's length may be unknown, and is not needed.
    uint64_t lengths[DEEPEST], stride = die_size(&element);
    int dimensions = 0;
    FOR_EACH_CHILD (range, &descent->type) {
        if (dwarf_tag(&range) != DW_TAG_subrange_type || dimensions == DEEPEST)
            continue;
        lengths[dimensions] = dwarf_hasattr(&range, DW_AT_count)
                                  ? die_number(&range, DW_AT_count)
                                  : die_number(&range, DW_AT_upper_bound) + 1;
        stride *= dimensions ? lengths[dimensions] : 1;
        dimensions++;
    }
    for (int i = 0; i < dimensions; i++) {
        stride /= i && lengths[i] ? lengths[i] : 1;
        if (!stride || stride < descent->size)
            return false;
        g_string_append_printf(descent->name, "[%" PRIu64 "]", descent->offset / stride);
        descent->unnamed = descent->offset %= stride;
    }
    descent->type = element;
    descent->is_private = g_strcmp0(dwarf_diename(&element), "char") == 0;
    return true;
}

// Members overlap empty bases and their tail padding, so the last to begin wins, then the largest.
static bool find_member(struct descent *descent, Dwarf_Die *found, uint64_t *begin,
                        uint64_t *size) {
    bool is_union = dwarf_tag(&descent->type) == DW_TAG_union_type, any = false;
    FOR_EACH_CHILD (member, &descent->type) {
        Dwarf_Die type;
        int tag = dwarf_tag(&member);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || !die_type(&member, &type) ||
            dwarf_hasattr(&member, DW_AT_declaration) || dwarf_hasattr(&member, DW_AT_bit_size))
            continue;
        uint64_t at = die_number(&member, DW_AT_data_member_location), bytes = die_size(&type);
        bool holds = at <= descent->offset && descent->offset - at + descent->size <= bytes;
        bool is_better = !any || (is_union ? bytes == descent->size && *size != bytes
                                           : at > *begin || (at == *begin && bytes >= *size));
        if (holds && is_better) {
            *found = member;
            *begin = at;
            *size = bytes;
            any = true;
        }
    }
    return any;
}

static bool enter_member(struct descent *descent) {
    Dwarf_Die member;
    uint64_t begin = 0, size = 0;
    if (!find_member(descent, &member, &begin, &size))
        return false;
    const char *name = dwarf_diename(&member);
    if (name && is_reserved(name) && dwarf_tag(&descent->type) == DW_TAG_union_type)
        return false;
    descent->offset -= begin;
    if (name && is_reserved(name)) {
        descent->is_private |= size != die_size(&descent->type);
    } else if (name) {
        g_string_append_printf(descent->name, ".%s", name);
        descent->unnamed = descent->offset;
        descent->is_private = false;
    }
    return die_type(&member, &descent->type);
}

struct scalar types_descend(Dwarf_Die *type, uint64_t offset, uint64_t size, GString *name) {
    struct descent descent = {*type, offset, MAX(size, 1), offset, false, name};
    int tag = 0;
    for (int i = 0; i < DEEPEST && peel(&descent); i++) {
        tag = dwarf_tag(&descent.type);
        if (!(tag == DW_TAG_array_type ? enter_element(&descent) : enter_member(&descent)))
            break;
    }
    if (descent.unnamed)
        g_string_append_printf(name, "+%" PRIu64, descent.unnamed);
    bool is_scalar =
        tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type || tag == DW_TAG_pointer_type;
    uint64_t bytes = is_scalar && !descent.is_private ? die_size(&descent.type) : 0;
    return (struct scalar){descent.type, bytes <= sizeof(uint64_t) ? bytes : 0, descent.offset};
}

bool types_is_pointer(const struct scalar *scalar) {
    Dwarf_Die type = scalar->type;
    return scalar->size && dwarf_tag(&type) == DW_TAG_pointer_type;
}

static const char *name_real(uint64_t bits, uint32_t size) {
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } real = {bits};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return text_intern(size == sizeof(float)
                           ? g_ascii_formatd(text, sizeof text, "%.7g", real.narrow)
                           : g_ascii_formatd(text, sizeof text, "%.15g", real.wide));
}

const char *types_name_value(const struct scalar *scalar, uint64_t *value) {
    if (!scalar->size)
        return NULL;
    Dwarf_Die type = scalar->type;
    int spare_bits = 64 - 8 * (int)scalar->size;
    uint64_t bits = *value << spare_bits >> spare_bits;
    FOR_EACH_CHILD (enumerator, &type)
        if (die_number(&enumerator, DW_AT_const_value) << spare_bits >> spare_bits == bits)
            return text_intern(dwarf_diename(&enumerator));
    Dwarf_Word encoding = die_number(&type, DW_AT_encoding);
    if (encoding == DW_ATE_boolean)
        return text_intern(bits ? "true" : "false");
    if (encoding == DW_ATE_float)
        return name_real(bits, scalar->size);
    bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    *value = is_signed ? (uint64_t)((int64_t)(bits << spare_bits) >> spare_bits) : bits;
    if (is_signed || bits <= INT64_MAX)
        return NULL;
    g_autofree char *large = g_strdup_printf("%#" PRIx64, bits);
    return text_intern(large);
}
