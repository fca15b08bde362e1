#include "tool/launch/debugger.h"

#include "tool/launch/program.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { FD_EMPTY_INPUT = CHANNEL_FD_END };

// At the runtime's SIGTRAP, goes up to the program's own code.
static const char SHOW_OWN_FRAME[] =
    "python def heddle_show_own_frame(event):\n"
    "    frame = gdb.newest_frame()\n"
    "    if type(event) != gdb.StopEvent or frame.name() != 'kernel_call': return\n"
    "    while frame and gdb.solib_name(frame.pc()): frame = frame.older()\n"
    "    if frame: gdb.execute('frame %d' % frame.level())\n"
    "gdb.events.stop.connect(heddle_show_own_frame)\n";

static bool starts_program(const char *argument) {
    static const char *const commands[] = {"run", "r", "start", "starti", NULL};
    const char *equals = argument[0] == '-' ? strchr(argument, '=') : NULL;
    return g_strv_contains(commands, equals ? equals + 1 : argument);
}

// The settings must reach the program only, and not gdb or the shell that it starts.
static char *wrapper_command(const struct target *target) {
    GString *command = g_string_new("set exec-wrapper env");
    g_auto(GStrv) settings = target_settings(target);
    for (char **setting = settings; *setting; setting++) {
        g_autofree char *quoted = g_shell_quote(*setting);
        g_string_append_printf(command, " %s", quoted);
    }
    g_string_append_printf(command, " </proc/self/fd/%d", FD_EMPTY_INPUT);
    return g_string_free(command, false);
}

static char **gdb_command(const struct target *target, const GPtrArray *arguments) {
    g_autofree char *wrapper = wrapper_command(target);
    const char *const preparation[] = {
        "set startup-with-shell on",   wrapper,        "handle SIGSYS SIG64 nostop noprint pass",
        "set print thread-events off", SHOW_OWN_FRAME,
    };
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "gdb", "-quiet", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(preparation); i++)
        g_strv_builder_add_many(words, "-ex", preparation[i], NULL);
    bool started = false;
    for (guint i = 0; i < arguments->len; i++) {
        g_strv_builder_add(words, arguments->pdata[i]);
        started |= starts_program(arguments->pdata[i]);
    }
    if (!started)
        g_strv_builder_add_many(words, "-ex", "run", NULL);
    g_strv_builder_add_many(words, "--args", target->path, NULL);
    g_strv_builder_addv(words, (const char **)target->command + 1);
    return g_strv_builder_end(words);
}

void debugger_exec(const struct launch *launch, const GPtrArray *arguments, GError **error) {
    const struct target *target = launch->session->target;
    if (program_is_script(target->path)) {
        error_record(error, "gdb cannot run the script %s; name the binary after --",
                     target->command[0]);
        return;
    }
    g_auto(GStrv) command = gdb_command(target, arguments);
    fflush(stdout);
    children_restore_signals();
    if (launch_install(launch) && dup2(children_empty_input(), FD_EMPTY_INPUT) >= 0)
        execvpe(command[0], command, target->environment);
    error_record(error, "cannot run gdb: %s", g_strerror(errno));
}
