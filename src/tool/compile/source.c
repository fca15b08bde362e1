#include "tool/compile/source.h"

#include "tool/compile/command_line.h"
#include "tool/compile/compile.h"

#include <errno.h>
#include <unistd.h>

bool source_is_named(const char *program) {
    return command_line_is_c(program) || command_line_is_cxx(program);
}

static bool compile(const char *source, const char *binary, GError **error) {
    bool is_c = command_line_is_c(source);
    g_autofree char *input = g_strconcat(strchr("-@", *source) ? "./" : "", source, NULL);
    const char *arguments[] = {
        "-O1", "-pthread", input, "-o", binary, "-lm", is_c ? NULL : "-std=gnu++20", NULL};
    return compile_run(is_c ? LANGUAGE_C : LANGUAGE_CXX, arguments, error) == 0 ||
           error_set(error, "%s does not build", source);
}

// Each build has a folder of its own, so that it never replaces the binary of an earlier trace.
struct source_build *source_build(const char *const *command, const char *out, GError **error) {
    if (access(command[0], R_OK) != 0) {
        error_record(error, "cannot read %s: %s", command[0], g_strerror(errno));
        return NULL;
    }
    g_autofree char *folder = g_build_filename(out, "build-XXXXXX", NULL);
    if (g_mkdir_with_parents(out, 0777) != 0 || !g_mkdtemp_full(folder, 0777)) {
        error_record(error, "cannot build in %s: %s", out, g_strerror(errno));
        return NULL;
    }
    g_autofree char *stem = g_path_get_basename(command[0]);
    *strrchr(stem, '.') = '\0';
    SCOPED(source_build) build = g_new0(struct source_build, 1);
    build->folder = g_steal_pointer(&folder);
    build->command = g_strdupv((char **)command);
    g_free(build->command[0]);
    build->command[0] = g_build_filename(build->folder, *stem ? stem : "program", NULL);
    return compile(command[0], build->command[0], error) ? g_steal_pointer(&build) : NULL;
}

void source_build_close(struct source_build *build) {
    if (!build->keep) {
        unlink(build->command[0]);
        rmdir(build->folder);
    }
    g_strfreev(build->command);
    g_free(build->folder);
    g_free(build);
}
