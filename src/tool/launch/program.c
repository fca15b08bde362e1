#include "tool/launch/program.h"

#include "tool/base/text.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

// Each takes over the calls that Heddle must see. GCC links its library; Clang copies it in.
static const struct sanitizer {
    const char *name, *stem, *symbol;
} sanitizers[] = {
    {"ThreadSanitizer", "tsan", "__tsan_init"},
    {"AddressSanitizer", "asan", "__asan_init"},
    {"MemorySanitizer", "msan", "__msan_init"},
    {"LeakSanitizer", "lsan", "__lsan_init"},
};

static Elf *open_elf(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    elf_cntl(elf, ELF_C_FDREAD);
    close(descriptor);
    return elf;
}

static bool has_interpreter(Elf *elf) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
}

static bool is_library_of(const struct sanitizer *sanitizer, const char *library) {
    g_autofree char *gcc = g_strconcat("lib", sanitizer->stem, ".so", NULL);
    g_autofree char *clang = g_strconcat("libclang_rt.", sanitizer->stem, NULL);
    return g_str_has_prefix(library, gcc) || g_str_has_prefix(library, clang);
}

static bool section_has(Elf *elf, Elf_Scn *section, const struct sanitizer *sanitizer) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return false;
    if (header.sh_type == SHT_DYNAMIC) {
        GElf_Dyn entry;
        for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++) {
            const char *name = elf_strptr(elf, header.sh_link, entry.d_un.d_val);
            if (entry.d_tag == DT_NEEDED && name && is_library_of(sanitizer, name))
                return true;
        }
    } else if (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB) {
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
            if (symbol.st_shndx != SHN_UNDEF &&
                !g_strcmp0(elf_strptr(elf, header.sh_link, symbol.st_name), sanitizer->symbol))
                return true;
    }
    return false;
}

static bool check_binary(const char *name, const char *path, GError **error) {
    g_autoptr(Elf) elf = open_elf(path);
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return error_set(error, "%s is neither an ELF program nor a #! script", name);
    if (gelf_getclass(elf) != ELFCLASS64)
        return error_set(error, "%s is a 32-bit program; Heddle runs only x86-64 ones", name);
    if (header.e_machine != EM_X86_64)
        return error_set(error, "%s is built for another architecture than x86-64", name);
    if (!header.e_entry)
        return error_set(error, "%s is a library or an object file, not a program", name);
    if (!has_interpreter(elf))
        return error_set(error, "%s is statically linked; link it without -static", name);
    for (size_t i = 0; i < G_N_ELEMENTS(sanitizers); i++)
        for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
            if (section_has(elf, section, &sanitizers[i]))
                return error_set(error, "%s is linked with %s; build it without that -fsanitize",
                                 name, sanitizers[i].name);
    return true;
}

static bool check_file(const char *name, const char *path, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return error_set(error, "cannot run %s: %s", name, g_strerror(errno));
    if (S_ISDIR(status.st_mode))
        return error_set(error, "%s is a directory, not a program", name);
    if (!S_ISREG(status.st_mode) || access(path, X_OK) != 0)
        return error_set(error, "%s is not executable", name);
    if (access(path, R_OK) != 0)
        return error_set(error, "cannot read %s: %s", name, g_strerror(errno));
    if (status.st_mode & (S_ISUID | S_ISGID))
        return error_set(error, "%s is setuid or setgid, which keeps Heddle out; test a plain copy",
                         name);
    return program_is_script(path) || check_binary(name, path, error);
}

static char *resolve(const char *path, const char *directory) {
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(directory, path, NULL);
}

char *program_find(const char *name, const char *directory, GError **error) {
    g_autofree char *found = strchr(name, '/') ? g_strdup(name) : g_find_program_in_path(name);
    g_autofree char *path = resolve(found ? found : name, directory);
    if (found)
        return check_file(name, path, error) ? g_steal_pointer(&path) : NULL;
    if (*name && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        error_record(error, "no program '%s' on PATH; did you mean ./%s?", name, name);
    else
        error_record(error, "no program '%s' on PATH", name);
    return NULL;
}

bool program_is_script(const char *path) {
    char start[2];
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool script = read(descriptor, start, 2) == 2 && memcmp(start, "#!", 2) == 0;
    close(descriptor);
    return script;
}

const char *program_build_id(const char *path) {
    g_autoptr(Elf) elf = open_elf(path);
    g_autoptr(GString) text = g_string_new(NULL);
    const void *bytes = NULL;
    ssize_t length = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    for (ssize_t i = 0; i < length; i++)
        g_string_append_printf(text, "%02x", ((const unsigned char *)bytes)[i]);
    return text_intern(text->str);
}
