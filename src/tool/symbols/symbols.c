#include "tool/symbols/symbols.h"

#include "tool/base/text.h"
#include "tool/symbols/demangle.h"
#include "tool/symbols/symtab.h"
#include "tool/symbols/unit.h"

#include <elfutils/libdwfl.h>

struct symbols {
    Dwfl *session;
    GArray *modules;
    GHashTable *symtabs; // from a Dwfl_Module *
    GHashTable *units;   // from the Dwarf_Die * of one that has been needed to its struct unit *
};

bool symbols_is_system(const char *path) {
    static const char *const prefixes[] = {"/usr/include/", "/usr/lib", "/usr/local/include/",
                                           "/lib/",         "/lib64/",  "/rustc/",
                                           "/proc/self/fd/"};
    // Clang reaches its headers through /usr/bin/../lib.
    g_autofree char *plain = g_canonicalize_filename(path, "/relative");
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(plain, prefixes[i]))
            return true;
    return false;
}

// The lines of system libraries are never shown, and libc's take long to unpack.
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **found) {
    if (symbols_is_system(name))
        return -1;
    return dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
}

struct symbols *symbols_open(GArray *modules) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    g_unsetenv("DEBUGINFOD_URLS"); // or libdw would ask servers for debug files
    struct symbols *symbols = g_new(struct symbols, 1);
    *symbols =
        (struct symbols){dwfl_begin(&callbacks), g_array_ref(modules),
                         g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                         g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)unit_free)};
    for (guint i = 0; i < modules->len; i++) {
        const struct module *module = &g_array_index(modules, struct module, i);
        if (g_file_test(module->path, G_FILE_TEST_IS_REGULAR))
            dwfl_report_elf(symbols->session, module->path, module->path, -1, module->bias, true);
    }
    dwfl_report_end(symbols->session, NULL, NULL);
    return symbols;
}

void symbols_close(struct symbols *symbols) {
    g_hash_table_unref(symbols->units);
    g_hash_table_unref(symbols->symtabs);
    dwfl_end(symbols->session);
    g_array_unref(symbols->modules);
    g_free(symbols);
}

static const struct module *module_at(const struct symbols *symbols, uintptr_t address) {
    for (guint i = 0; i < symbols->modules->len; i++) {
        const struct module *module = &g_array_index(symbols->modules, struct module, i);
        if (module->begin <= address && address < module->end)
            return module;
    }
    return NULL;
}

bool symbols_is_heddle(const struct symbols *symbols, uintptr_t address) {
    const struct module *module = module_at(symbols, address);
    const char *name = module ? strrchr(module->path, '/') : NULL;
    return name && g_str_has_prefix(name, "/libheddle.so");
}

const char *symbols_name(struct symbols *symbols, uintptr_t address, uint64_t *offset) {
    Dwfl_Module *module =
        module_at(symbols, address) ? dwfl_addrmodule(symbols->session, address) : NULL;
    if (!module)
        return NULL;
    GArray *symtab = g_hash_table_lookup(symbols->symtabs, module);
    if (!symtab)
        g_hash_table_insert(symbols->symtabs, module, symtab = symtab_read(module));
    const char *name = symtab_find(symtab, address, offset);
    return name ? demangle(name) : NULL;
}

bool symbols_lookup(struct symbols *symbols, const char *name, uintptr_t *address) {
    const struct module *executable = (void *)symbols->modules->data;
    Dwfl_Module *module =
        symbols->modules->len ? dwfl_addrmodule(symbols->session, executable->begin) : NULL;
    for (int i = 1, count = module ? dwfl_module_getsymtab(module) : 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr value;
        const char *found = dwfl_module_getsym_info(module, i, &symbol, &value, NULL, NULL, NULL);
        if (g_strcmp0(found, name) == 0) {
            *address = symbol.st_shndx == SHN_UNDEF ? 0 : value;
            return true;
        }
    }
    return false;
}

static struct unit *index_unit(struct symbols *symbols, Dwarf_Die *die, Dwarf_Addr bias) {
    struct unit *unit = g_hash_table_lookup(symbols->units, die);
    if (!unit)
        g_hash_table_insert(symbols->units, die, unit = unit_new(die, bias));
    return unit;
}

// Asks every unit, since Clang leaves out the index (.debug_aranges) that libdw would use.
static struct unit *unit_at(struct symbols *symbols, uintptr_t address) {
    Dwfl_Module *module = dwfl_addrmodule(symbols->session, address);
    Dwarf_Addr bias;
    for (Dwarf_Die *die = NULL; module && (die = dwfl_module_nextcu(module, die, &bias));)
        if (dwarf_haspc(die, address - bias) > 0)
            return index_unit(symbols, die, bias);
    return NULL;
}

GArray *symbols_scopes(struct symbols *symbols, uintptr_t address, Dwarf_Addr *instruction) {
    const struct unit *unit = unit_at(symbols, address);
    *instruction = unit ? address - unit->bias : 0;
    return unit ? unit_scopes(unit, *instruction) : g_array_new(false, false, sizeof(Dwarf_Die));
}

// A variable is most often in a unit whose code has been met, so those are tried first.
Dwarf_Die *symbols_global(struct symbols *symbols, uintptr_t address) {
    Dwfl_Module *module = dwfl_addrmodule(symbols->session, address);
    Dwarf_Addr bias;
    for (int pass = 0; pass < 2 && module; pass++) {
        for (Dwarf_Die *die = NULL; (die = dwfl_module_nextcu(module, die, &bias));) {
            if (pass == 0 && !g_hash_table_contains(symbols->units, die))
                continue;
            Dwarf_Die *variable = g_hash_table_lookup(index_unit(symbols, die, bias)->globals,
                                                      (void *)(address - bias));
            if (variable)
                return variable;
        }
    }
    return NULL;
}

static const char *function_name(Dwarf_Die *function) {
    const char *mangled = die_text(function, DW_AT_linkage_name);
    if (mangled)
        return demangle(mangled);
    const char *name = die_text(function, DW_AT_name);
    if (!name)
        return "";
    g_autofree char *bare = g_strndup(name, strcspn(name, "<"));
    return text_intern(g_str_has_prefix(name, "operator") ? name : bare);
}

static void set_position(struct frame *frame, Dwarf_Die *unit, const char *file, uint32_t line) {
    const char *directory = die_text(unit, DW_AT_comp_dir);
    g_autofree char *path = NULL;
    if (file && (g_path_is_absolute(file) || (directory && g_path_is_absolute(directory))))
        path = g_canonicalize_filename(file, g_path_is_absolute(file) ? "/" : directory);
    frame->file = text_intern(path ? path : file ? file : "");
    frame->line = line;
}

static void append_frame(GArray *frames, struct frame frame) {
    frame.system |= symbols_is_system(frame.file) || g_str_has_prefix(frame.function, "std::") ||
                    frame_is_test_framework(&frame) || g_str_equal(frame.function, "_start") ||
                    g_str_has_prefix(frame.function, "__rust_");
    g_array_append_val(frames, frame);
}

// Appends the inlined calls at `address`, and leaves `frame` at the outermost call.
static void unfold(struct unit *indexed, Dwarf_Addr address, struct frame *frame, GArray *frames) {
    Dwarf_Die *unit = &indexed->die;
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int line = 0;
    if (row && dwarf_lineno(row, &line) == 0)
        set_position(frame, unit, dwarf_linesrc(row, NULL, NULL), line);
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    g_autoptr(GArray) scopes = unit_scopes(indexed, address);
    for (guint i = scopes->len; i--;) {
        Dwarf_Die *function = &g_array_index(scopes, Dwarf_Die, i);
        if (dwarf_tag(function) != DW_TAG_inlined_subroutine)
            continue;
        struct frame inlined = *frame;
        inlined.function = function_name(function);
        append_frame(frames, inlined);
        Dwarf_Word file = die_number(function, DW_AT_call_file);
        set_position(frame, unit, dwarf_filesrc(files, file, NULL, NULL),
                     die_number(function, DW_AT_call_line));
    }
}

void symbols_frames(struct symbols *symbols, uintptr_t return_address, GArray *frames) {
    uintptr_t address = return_address - 1;
    struct frame frame = {.function = "", .file = "", .module = "", .offset = address};
    const struct module *module = module_at(symbols, address);
    frame.system = !module;
    if (module) {
        g_autofree char *name = g_path_get_basename(module->path);
        frame.module = text_intern(name);
        frame.offset -= module->bias;
        frame.system = module != (void *)symbols->modules->data && symbols_is_system(module->path);
        uint64_t offset;
        const char *function = symbols_name(symbols, address, &offset);
        frame.function = function ? function : "";
        struct unit *unit = unit_at(symbols, address);
        if (unit)
            unfold(unit, address - unit->bias, &frame, frames);
    }
    append_frame(frames, frame);
}
