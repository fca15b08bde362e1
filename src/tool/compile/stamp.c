#include "tool/compile/stamp.h"

#include "tool/symbols/demangle.h"
#include "wrappers/stamp.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dwarf, dwarf_end)

#define GAP_FLAG "-frandom-seed=heddle-gap:"
#define OWN_FLAG "tsan-distinguish-volatile"

// Code that every link brings in from libc and libgcc, or that compilers add without describing it.
static const char GENERATED[] =
    "^(_start|_init|_fini|(de)?register_tm_clones|__do_global_dtors_aux|frame_dummy"
    "|_dl_relocate_static_pie|atexit|at_quick_exit|(__)?pthread_atfork|__stack_chk_fail_local"
    "|_*etext|__(start|stop)_.*|__[a-z]+[dhstx][cfi][234]?|__cpu_indicator_init|set_fast_math"
    "|_sub_[ID]_.*|_ZT[chvHW].*|tsan\\.module_ctor.*|__clang_call_terminate|__x86_.*_thunk.*)$";

struct range {
    Dwarf_Addr begin, end;
};

char *stamp_flag(const char *gap) {
    g_autofree char *escaped = g_uri_escape_string(gap, NULL, false);
    return g_strconcat(GAP_FLAG, escaped, NULL);
}

static char *find_gap_in_unit(Dwarf_Die *unit) {
    Dwarf_Attribute attribute;
    const char *flags = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute));
    const char *stated = flags ? strstr(flags, GAP_FLAG) : NULL;
    if (stated) {
        stated += strlen(GAP_FLAG);
        return g_uri_unescape_segment(stated, stated + strcspn(stated, " "), NULL);
    }
    g_autofree char *name =
        g_path_get_basename(dwarf_diename(unit) ? dwarf_diename(unit) : "a file");
    if (!flags || !strstr(flags, OWN_FLAG))
        return g_strdup_printf("%s is not instrumented", name);
    if (strstr(flags, "-fsanitize-ignorelist") || strstr(flags, "-fsanitize-blacklist") ||
        strstr(flags, "-fno-sanitize-thread-atomics") ||
        strstr(flags, "-fno-sanitize-thread-memory"))
        return g_strdup_printf("part of %s is not instrumented", name);
    return NULL;
}

// Collects the code of instrumented files.
static char *find_gap_in_units(Elf *elf, GArray *ranges) {
    g_autoptr(Dwarf) dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_Die unit, split;
    uint8_t type;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, &type, &unit, &split) == 0;) {
        guint before = ranges->len;
        struct range range;
        Dwarf_Addr base;
        for (ptrdiff_t next = 0;
             (next = dwarf_ranges(&unit, next, &base, &range.begin, &range.end)) > 0;)
            if (range.begin > 1) // the linker moves what it discards to the start
                g_array_append_val(ranges, range);
        char *gap = ranges->len == before
                        ? NULL
                        : find_gap_in_unit(type == DW_UT_skeleton && split.addr ? &split : &unit);
        if (gap)
            return gap;
    }
    return NULL;
}

static int compare_ranges(const void *first, const void *second) {
    const struct range *a = first, *b = second;
    return (a->begin >= b->end) - (b->begin >= a->end);
}

static const char *name_of(Elf *elf, size_t section, GElf_Shdr *header) {
    size_t names;
    bool is_valid =
        gelf_getshdr(elf_getscn(elf, section), header) && !elf_getshdrstrndx(elf, &names);
    const char *name = is_valid ? elf_strptr(elf, names, header->sh_name) : NULL;
    return name ? name : "";
}

static Elf_Scn *find_section(Elf *elf, const char *name, GElf_Shdr *header) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (g_str_equal(name_of(elf, elf_ndxscn(section), header), name))
            return section;
    return NULL;
}

static bool is_programs_code(Elf *elf, const GElf_Sym *symbol) {
    GElf_Shdr header = {0};
    const char *section = name_of(elf, symbol->st_shndx, &header);
    return header.sh_flags & SHF_EXECINSTR && !g_str_equal(section, WRAPPER_SECTION) &&
           GELF_ST_TYPE(symbol->st_info) != STT_SECTION;
}

static char *find_gap(Elf *elf, const char *module) {
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct range));
    char *gap = find_gap_in_units(elf, ranges);
    GElf_Shdr header;
    Elf_Scn *symbols = find_section(elf, ".symtab", &header);
    if (gap || !symbols)
        return gap ? gap : g_strdup_printf("%s was stripped before it could be checked", module);
    g_array_sort(ranges, compare_ranges);
    g_autoptr(GRegex) generated = g_regex_new(GENERATED, G_REGEX_RAW, 0, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(elf_getdata(symbols, NULL), i, &symbol); i++) {
        struct range place = {symbol.st_value, symbol.st_value + 1};
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name && is_programs_code(elf, &symbol) &&
            !g_array_binary_search(ranges, &place, compare_ranges, NULL) &&
            !g_regex_match(generated, name, 0, NULL))
            return g_strdup_printf("%.80s in %s is not instrumented", demangle(name), module);
    }
    return NULL;
}

void stamp_module(const char *path) {
    int descriptor =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return;
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Shdr header;
    if (find_section(elf, STAMP_SECTION, &header) && header.sh_size >= sizeof(struct stamp)) {
        g_autofree char *module = g_path_get_basename(path);
        g_autofree char *gap = find_gap(elf, module);
        struct stamp stamp = {0};
        g_strlcpy(stamp.gap, gap ? gap : "", sizeof stamp.gap);
        off_t offset = (off_t)(header.sh_offset + offsetof(struct stamp, gap));
        if (pwrite(descriptor, stamp.gap, sizeof stamp.gap, offset) < 0)
            g_debug("%s keeps its first stamp", path);
    }
    close(descriptor);
}
