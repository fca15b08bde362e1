#include "tool/compile/compile.h"

#include "tool/base/home.h"
#include "tool/compile/command_line.h"
#include "tool/compile/gaps.h"
#include "tool/compile/stamp.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

// Frame pointers give a race's earlier access its stack, at less cost than hooks on every call.
// Compilers expand calls of mem* and str* in line with no hooks, so those must stay plain calls.
static const char *const common_flags[] = {
    "-fno-omit-frame-pointer",
    "-fno-optimize-sibling-calls",
    "-fno-plt",
    "-fno-lto",
    "-Wp,-U_FORTIFY_SOURCE",
    "-U_FORTIFY_SOURCE",
#define WRAPPED(name) "-fno-builtin-" #name,
#include "wrappers/wrapped.def"
#undef WRAPPED
    NULL,
};

static const char wrap_flag[] = "-Wl"
#define WRAPPED(name) ",--wrap=" #name
#include "wrappers/wrapped.def"
#undef WRAPPED
    ;

static const char *const gcc_flags[] = {"--param=tsan-distinguish-volatile=1",
                                        "--param=tsan-instrument-func-entry-exit=0",
                                        "-Wno-tsan",
                                        "-mstringop-strategy=libcall",
                                        "-grecord-gcc-switches",
                                        NULL};

static const char *const clang_flags[] = {"-fsanitize=thread",
                                          "-fno-sanitize-link-runtime",
                                          "-fno-sanitize-thread-func-entry-exit",
                                          "-mllvm",
                                          "-tsan-distinguish-volatile",
                                          "-mllvm",
                                          "-tsan-instrument-read-before-write",
                                          "-mcx16",
                                          "-grecord-command-line",
                                          NULL};

static void add_all(GPtrArray *command, const char *const *words) {
    for (; *words; words++)
        g_ptr_array_add(command, g_strdup(*words));
}

#define ADD(command, ...) add_all(command, (const char *const[]){__VA_ARGS__, NULL})

static bool is_heddle(const char *compiler) {
    g_autofree char *found = g_find_program_in_path(compiler);
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    g_autofree char *self = realpath("/proc/self/exe", NULL);
    return real && !g_strcmp0(real, self);
}

// CC is not consulted, since in a build it names this very wrapper.
static char **find_compiler(enum language language, GError **error) {
    const char *variable = language == LANGUAGE_C ? "HEDDLE_CC" : "HEDDLE_CXX";
    const char *chosen = g_getenv(variable);
    if (!chosen || !*chosen)
        chosen = language == LANGUAGE_C ? "cc" : "c++";
    char **words = NULL;
    if (!g_shell_parse_argv(chosen, NULL, &words, error))
        g_prefix_error(error, "%s: ", variable);
    if (words && is_heddle(words[0])) {
        error_record(error, "'%s' is Heddle itself; %s must name gcc or clang", chosen, variable);
        g_clear_pointer(&words, g_strfreev);
    }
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
    g_autofree char *overlay = home_path(HEDDLE_RUNTIME_DIR "/overlay");
    ADD(command, "-isystem", overlay);
    g_autofree char *specs = home_path(HEDDLE_RUNTIME_DIR "/heddle.specs");
    if (!clang)
        g_ptr_array_add(command, g_strconcat("-specs=", specs, NULL));
}

static void add_library(GPtrArray *command) {
    g_autofree char *folder = home_path("lib");
    g_autofree char *wrappers = home_path(HEDDLE_RUNTIME_DIR "/libheddle-wrappers.a");
    ADD(command, wrap_flag, "-Wl,--push-state,--whole-archive", "-Xlinker", wrappers,
        "-Wl,--pop-state");
    ADD(command, "-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder, "-pthread",
        "-Wl,--push-state,-Bdynamic,--as-needed", "-lheddle", "-Wl,--pop-state");
}

// To kill `heddle cc` is to end the compiler, which then removes its temporary files.
static void follow_parent(G_GNUC_UNUSED void *unused) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

// With `output`, it collects standard output and drops standard error.
static int run(GPtrArray *command, char **output, GError **error) {
    g_ptr_array_add(command, NULL);
    GSpawnFlags flags = output ? G_SPAWN_STDERR_TO_DEV_NULL : G_SPAWN_CHILD_INHERITS_STDIN;
    int status;
    if (!g_spawn_sync(NULL, (char **)command->pdata, NULL,
                      flags | G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, follow_parent,
                      NULL, output, NULL, &status, error))
        return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

// The compiler with the user's words and Heddle's.
static GPtrArray *make_command(char **compiler, const struct command_line *line, GPtrArray *words) {
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
    add_all(command, (const char *const *)compiler);
    if (line->has_input)
        ADD(command, "-g");
    for (guint i = 0; i < words->len; i++)
        ADD(command, words->pdata[i]);
    if (!line->has_input)
        return command;
    bool clang = is_clang(compiler);
    g_autofree char *headers = home_path("include");
    // Naming /usr/include would move it ahead of libstdc++'s headers, and break their include_next.
    if (!g_str_equal(headers, "/usr/include"))
        ADD(command, "-isystem", headers);
    if (clang)
        ADD(command, "-Qunused-arguments");
    if (line->instruments)
        add_instrumentation(command, clang);
    g_autofree char *builtins = home_path(HEDDLE_RUNTIME_DIR "/builtins.h");
    if (line->instruments && line->makes_code && !clang)
        ADD(command, "-include", builtins);
    return command;
}

static char *find_gap(char **compiler, const struct command_line *line, struct source source) {
    g_autofree char *text = NULL;
    bool is_file = g_file_test(source.name, G_FILE_TEST_IS_REGULAR);
    if (is_file && (g_str_has_suffix(source.name, ".i") || g_str_has_suffix(source.name, ".ii"))) {
        g_file_get_contents(source.name, &text, NULL, NULL);
    } else if (is_file) {
        g_autoptr(GPtrArray) command = make_command(compiler, line, line->flags);
        ADD(command, "-E", "-w", "-x", source.language, source.name);
        if (run(command, &text, NULL) != 0)
            g_clear_pointer(&text, g_free);
    }
    return gaps_find(source.name, text);
}

int compile_run(enum language language, const char *const *arguments, GError **error) {
    g_auto(GStrv) compiler = find_compiler(language, error);
    SCOPED(command_line) line = compiler ? command_line_read(arguments, error) : NULL;
    if (!line)
        return -1;
    g_autoptr(GPtrArray) command = make_command(compiler, line, line->words);
    g_autofree char *gap = NULL;
    for (guint i = 0; i < line->sources->len && line->instruments && line->makes_code && !gap; i++)
        gap = find_gap(compiler, line, g_array_index(line->sources, struct source, i));
    if (gap)
        g_ptr_array_add(command, stamp_flag(gap));
    bool links = line->has_input && line->links;
    if (links)
        add_library(command);
    int status = run(command, NULL, error);
    if (links && status == 0)
        stamp_module(line->output ? line->output : "a.out");
    return status;
}
