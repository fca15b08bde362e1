#include "tool/symbols/symbols.h"

#include "tool/symbols/demangle.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>

struct symbols {
    Dwfl *session;
    GArray *modules;
};

static bool is_system_path(const char *path) {
    static const char *const prefixes[] = {"/usr/include/", "/usr/lib", "/usr/local/include/",
                                           "/lib/",         "/lib64/",  "/rustc/",
                                           "/proc/self/fd/"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(path, prefixes[i]))
            return true;
    return false;
}

// The lines of system libraries are never shown, and libc's take long to unpack.
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **found) {
    if (is_system_path(name))
        return -1;
    return dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
}

struct symbols *symbols_open(GArray *modules) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    g_unsetenv("DEBUGINFOD_URLS"); // or libdw would ask servers for debug files
    struct symbols *symbols = g_new(struct symbols, 1);
    *symbols = (struct symbols){dwfl_begin(&callbacks), g_array_ref(modules)};
    for (guint i = 0; i < modules->len; i++) {
        const struct module *module = &g_array_index(modules, struct module, i);
        if (g_file_test(module->path, G_FILE_TEST_IS_REGULAR))
            dwfl_report_elf(symbols->session, module->path, module->path, -1, module->bias, true);
    }
    dwfl_report_end(symbols->session, NULL, NULL);
    return symbols;
}

void symbols_close(struct symbols *symbols) {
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

// The symbol whose extent holds `address`, or NULL.
static const char *symbol_at(struct symbols *symbols, uintptr_t address, GElf_Off *offset) {
    Dwfl_Module *module = dwfl_addrmodule(symbols->session, address);
    GElf_Sym symbol;
    const char *name =
        module ? dwfl_module_addrinfo(module, address, offset, &symbol, NULL, NULL, NULL) : NULL;
    return name && *offset < symbol.st_size ? demangle(name) : NULL;
}

// Asks every unit, since Clang leaves out the index (.debug_aranges) that libdw would use.
static Dwarf_Die *unit_at(struct symbols *symbols, uintptr_t address, Dwarf_Addr *bias) {
    Dwfl_Module *module = dwfl_addrmodule(symbols->session, address);
    for (Dwarf_Die *unit = NULL; module && (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            return unit;
    return NULL;
}

// Appends the functions below `parent` that hold `address`, innermost first. The code of a lambda
// or a local class lies outside the function that declares it, so every branch is searched.
static bool find_functions(Dwarf_Die *parent, Dwarf_Addr address, GArray *functions) {
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        bool holds = (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
                     dwarf_haspc(&child, address) > 0;
        bool deeper = find_functions(&child, address, functions);
        if (holds)
            g_array_append_val(functions, child);
        if (holds || deeper)
            return true;
    }
    return false;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
    return value;
}

static const char *function_name(Dwarf_Die *function) {
    const char *mangled = text_attribute(function, DW_AT_linkage_name);
    if (mangled)
        return demangle(mangled);
    const char *name = text_attribute(function, DW_AT_name);
    if (!name)
        return "";
    g_autofree char *bare = g_strndup(name, strcspn(name, "<"));
    return g_intern_string(g_str_has_prefix(name, "operator") ? name : bare);
}

static void set_position(struct frame *frame, Dwarf_Die *unit, const char *file, uint32_t line) {
    const char *directory = text_attribute(unit, DW_AT_comp_dir);
    g_autofree char *path = NULL;
    if (file && (g_path_is_absolute(file) || (directory && g_path_is_absolute(directory))))
        path = g_canonicalize_filename(file, g_path_is_absolute(file) ? "/" : directory);
    frame->file = g_intern_string(path ? path : file ? file : "");
    frame->line = line;
}

static void append_frame(GArray *frames, struct frame frame) {
    frame.system |= is_system_path(frame.file) || g_str_has_prefix(frame.function, "std::") ||
                    g_str_equal(frame.function, "_start");
    g_array_append_val(frames, frame);
}

// Appends the inlined calls at `address`, and leaves `frame` at the outermost call.
static void unfold(Dwarf_Die *unit, Dwarf_Addr address, struct frame *frame, GArray *frames) {
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int line = 0;
    if (row && dwarf_lineno(row, &line) == 0)
        set_position(frame, unit, dwarf_linesrc(row, NULL, NULL), line);
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    g_autoptr(GArray) functions = g_array_new(false, false, sizeof(Dwarf_Die));
    find_functions(unit, address, functions);
    for (guint i = 0; i < functions->len; i++) {
        Dwarf_Die *function = &g_array_index(functions, Dwarf_Die, i);
        if (dwarf_tag(function) != DW_TAG_inlined_subroutine)
            break;
        struct frame inlined = *frame;
        inlined.function = function_name(function);
        append_frame(frames, inlined);
        Dwarf_Word file = number_attribute(function, DW_AT_call_file);
        set_position(frame, unit, dwarf_filesrc(files, file, NULL, NULL),
                     number_attribute(function, DW_AT_call_line));
    }
}

void symbols_frames(struct symbols *symbols, uintptr_t return_address, GArray *frames) {
    uintptr_t address = return_address - 1;
    struct frame frame = {.function = "", .file = "", .module = "", .offset = address};
    const struct module *module = module_at(symbols, address);
    frame.system = !module;
    if (module) {
        g_autofree char *name = g_path_get_basename(module->path);
        frame.module = g_intern_string(name);
        frame.offset -= module->bias;
        frame.system = module != (void *)symbols->modules->data && is_system_path(module->path);
        GElf_Off offset;
        const char *function = symbol_at(symbols, address, &offset);
        frame.function = function ? function : "";
        Dwarf_Addr bias = 0;
        Dwarf_Die *unit = unit_at(symbols, address, &bias);
        if (unit)
            unfold(unit, address - bias, &frame, frames);
    }
    append_frame(frames, frame);
}

const char *symbols_variable(struct symbols *symbols, uintptr_t address) {
    GElf_Off offset = 0;
    const char *name = module_at(symbols, address) ? symbol_at(symbols, address, &offset) : NULL;
    if (!name || !offset)
        return name;
    g_autofree char *inside = g_strdup_printf("%s+%" PRIu64, name, offset);
    return g_intern_string(inside);
}
