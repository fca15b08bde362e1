#include "tool/compile/compile.h"

#include "tool/base/home.h"
#include "tool/compile/command_line.h"

#include <sys/wait.h>

// Frame pointers give a race's earlier access its stack, at less cost than hooks on every call.
static const char *const common_flags[] = {"-fno-omit-frame-pointer", "-fno-optimize-sibling-calls",
                                           "-fno-plt", "-fno-lto", NULL};

static const char *const gcc_flags[] = {"--param=tsan-distinguish-volatile=1",
                                        "--param=tsan-instrument-func-entry-exit=0", "-Wno-tsan",
                                        NULL};

static const char *const clang_flags[] = {"-fsanitize=thread",
                                          "-fno-sanitize-link-runtime",
                                          "-fno-sanitize-thread-func-entry-exit",
                                          "-mllvm",
                                          "-tsan-distinguish-volatile",
                                          "-mllvm",
                                          "-tsan-instrument-read-before-write",
                                          "-mcx16",
                                          NULL};

static void add_all(GPtrArray *command, const char *const *words) {
    for (; *words; words++)
        g_ptr_array_add(command, g_strdup(*words));
}

#define ADD(command, ...) add_all(command, (const char *const[]){__VA_ARGS__, NULL})

// CC is not consulted, since in a build it names this very wrapper.
static char **find_compiler(enum language language, GError **error) {
    const char *variable = language == LANGUAGE_C ? "HEDDLE_CC" : "HEDDLE_CXX";
    const char *chosen = g_getenv(variable);
    if (!chosen || !*chosen)
        chosen = language == LANGUAGE_C ? "cc" : "c++";
    char **words = NULL;
    if (!g_shell_parse_argv(chosen, NULL, &words, error))
        g_prefix_error(error, "%s: ", variable);
    return words;
}

// `cc` may be a link to either compiler, and `ccache clang` names it second.
static bool is_clang(char **compiler) {
    for (; *compiler; compiler++) {
        g_autofree char *found = g_find_program_in_path(*compiler);
        g_autofree char *real = found ? realpath(found, NULL) : NULL;
        g_autofree char *names =
            real ? g_strconcat(strrchr(found, '/'), strrchr(real, '/'), NULL) : NULL;
        if (names && strstr(names, "clang"))
            return true;
    }
    return false;
}

static void add_instrumentation(GPtrArray *command, bool clang) {
    add_all(command, common_flags);
    add_all(command, clang ? clang_flags : gcc_flags);
    g_autofree char *specs = home_path(HEDDLE_RUNTIME_DIR "/heddle.specs");
    if (!clang)
        g_ptr_array_add(command, g_strconcat("-specs=", specs, NULL));
}

static void add_library(GPtrArray *command) {
    g_autofree char *folder = home_path("lib");
    ADD(command, "-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder, "-pthread",
        "-Wl,--push-state,-Bdynamic,--as-needed", "-lheddle", "-Wl,--pop-state");
}

static int run(GPtrArray *command, GError **error) {
    g_ptr_array_add(command, NULL);
    int status;
    if (!g_spawn_sync(NULL, (char **)command->pdata, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN |
                          G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                      NULL, NULL, NULL, NULL, &status, error))
        return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int compile_run(enum language language, const char *const *arguments, GError **error) {
    g_auto(GStrv) compiler = find_compiler(language, error);
    SCOPED(command_line) line = compiler ? command_line_read(arguments, error) : NULL;
    if (!line)
        return -1;
    bool clang = is_clang(compiler);
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    add_all(command, (const char *const *)compiler);
    if (line->has_input)
        ADD(command, "-g");
    add_all(command, (const char *const *)line->words->pdata);
    if (line->has_input) {
        g_autofree char *headers = home_path("include");
        if (clang)
            ADD(command, "-Qunused-arguments");
        ADD(command, "-isystem", headers);
        if (line->instruments)
            add_instrumentation(command, clang);
        if (line->links)
            add_library(command);
    }
    return run(command, error);
}
