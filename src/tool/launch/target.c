#include "tool/launch/target.h"

#include "channel/channel.h"
#include "tool/base/home.h"
#include "tool/launch/program.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static bool open_files(struct target *target, GError **error) {
    g_autofree char *runtime = home_path(HEDDLE_RUNTIME_DIR "/libheddle-runtime.so");
    target->runtime = open(runtime, O_RDONLY | O_CLOEXEC);
    if (target->runtime < 0)
        return error_set(error, "cannot open Heddle's runtime %s: %s", runtime, g_strerror(errno));
    target->spool = memfd_create("heddle-input", MFD_CLOEXEC);
    return target->spool >= 0 || error_set(error, "cannot spool input: %s", g_strerror(errno));
}

struct target *target_open(const char *const *command, const char *directory, GError **error) {
    SCOPED(target) target = g_new(struct target, 1);
    *target = (struct target){
        .directory = directory ? g_strdup(directory) : g_get_current_dir(),
        .command = g_strdupv((char **)command),
        .environment = g_get_environ(),
        .suppressions = g_array_new(false, false, sizeof(struct suppression)),
        .runtime = -1,
        .spool = -1,
    };
    target->path = program_find(command[0], target->directory, error);
    return target->path && open_files(target, error) ? g_steal_pointer(&target) : NULL;
}

void target_close(struct target *target) {
    close(target->runtime);
    close(target->spool);
    g_array_unref(target->suppressions);
    g_strfreev(target->command);
    g_strfreev(target->environment);
    g_free(target->path);
    g_free(target->directory);
    g_free(target);
}

char **target_settings(const struct target *target) {
    const char *theirs = g_environ_getenv(target->environment, "LD_PRELOAD");
    g_autofree char *preload = g_strdup_printf("/proc/self/fd/%d%s%s", CHANNEL_FD_RUNTIME,
                                               theirs ? ":" : "", theirs ? theirs : "");
    char **settings = g_environ_setenv(NULL, "LD_PRELOAD", preload, true);
    // Binding every symbol before the snapshot spares each run the work of doing it again.
    if (!target->binds_lazily && !g_environ_getenv(target->environment, "LD_BIND_NOW"))
        settings = g_environ_setenv(settings, "LD_BIND_NOW", CHANNEL_BIND_NOW, true);
    return g_environ_setenv(settings, CHANNEL_VARIABLE, "1", true);
}

bool target_set_input(const struct target *target, GBytes *input, GError **error) {
    size_t length;
    const char *bytes = g_bytes_get_data(input, &length);
    for (size_t done = 0; done < length;) {
        ssize_t written = write(target->spool, bytes + done, length - done);
        if (written < 0)
            return error_set(error, "cannot spool input: %s", g_strerror(errno));
        done += written;
    }
    return true;
}

GBytes *target_input(const struct target *target, uint64_t length) {
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(target->spool, false, NULL);
    if (!file)
        return g_bytes_new(NULL, 0);
    return g_bytes_new(g_mapped_file_get_contents(file),
                       MIN(length, g_mapped_file_get_length(file)));
}
