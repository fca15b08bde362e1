#include "tool/compile/source.h"

#include "tool/base/clock.h"
#include "tool/base/text.h"
#include "tool/compile/command_line.h"
#include "tool/compile/compile.h"
#include "tool/launch/children.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

bool source_is_named(const char *program) {
    return command_line_is_c(program) || command_line_is_cxx(program);
}

struct order {
    const char *source;
    const struct source_build *build;
    int diagnostics; // a memory file for the compiler's output
};

// What is left in the child's output is Heddle's own complaint, if it has one.
static void become_compiler(void *context) {
    const struct order *order = context;
    int complaints = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(order->diagnostics, STDOUT_FILENO);
    dup2(order->diagnostics, STDERR_FILENO);
    g_autofree char *folder = g_canonicalize_filename(order->build->folder->path, NULL);
    g_setenv("TMPDIR", folder, true);

    bool is_c = command_line_is_c(order->source);
    g_autofree char *input =
        g_strconcat(strchr("-@", *order->source) ? "./" : "", order->source, NULL);
    const char *binary = order->build->command[0];
    const char *arguments[] = {
        "-O1", "-pthread", input, "-o", binary, "-lm", is_c ? NULL : "-std=gnu++20", NULL};
    g_autoptr(GError) error = NULL;
    int status = compile_run(is_c ? LANGUAGE_C : LANGUAGE_CXX, arguments, &error);
    if (error)
        dprintf(complaints, "%s", error->message);
    _exit(status != 0);
}

// They quote the source and its name, either of which may hold a terminal's control sequences.
static void print_diagnostics(int descriptor) {
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, false, NULL);
    g_autoptr(GString) safe = g_string_new(NULL);
    if (file)
        text_append_safe(safe, g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                         false);
    fputs(safe->str, stderr);
}

static bool compile(const char *source, const struct source_build *build, GError **error) {
    struct order order = {source, build, memfd_create("diagnostics", MFD_CLOEXEC)};
    struct child child = {0};
    bool started = children_start(&child, become_compiler, &order, error);
    bool interrupted = started && children_wait(-1, INFINITY) == WAKEUP_INTERRUPT;
    if (interrupted)
        children_stop();
    print_diagnostics(order.diagnostics);
    close(order.diagnostics);
    if (!started)
        return false;
    if (interrupted)
        return error_set(error, "the build of %s was interrupted", source);
    if (child.tail_length)
        return error_set(error, "%.*s", (int)child.tail_length, child.tail);
    return child.status == 0 || error_set(error, "%s does not build", source);
}

// Each build has a folder of its own, so that it never replaces the binary of an earlier trace.
struct source_build *source_build(const char *const *command, const char *out, GError **error) {
    if (access(command[0], R_OK) != 0) {
        error_record(error, "cannot read %s: %s", command[0], g_strerror(errno));
        return NULL;
    }
    struct scratch *folder = scratch_open(out);
    if (!folder) {
        error_record(error, "cannot build in %s: %s", out, g_strerror(errno));
        return NULL;
    }
    g_autofree char *stem = g_path_get_basename(command[0]);
    *strrchr(stem, '.') = '\0';
    SCOPED(source_build) build = g_new(struct source_build, 1);
    *build = (struct source_build){g_strdupv((char **)command), folder};
    g_free(build->command[0]);
    build->command[0] = g_build_filename(folder->path, *stem ? stem : "program", NULL);
    return compile(command[0], build, error) ? g_steal_pointer(&build) : NULL;
}

void source_build_keep(const struct source_build *build) {
    if (build)
        scratch_keep(build->folder);
}

void source_build_close(struct source_build *build) {
    scratch_close(build->folder);
    g_strfreev(build->command);
    g_free(build);
}
