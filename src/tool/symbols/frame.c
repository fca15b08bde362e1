#include "tool/symbols/frame.h"

#include <glib.h>
#include <inttypes.h>

bool frame_is_lambda(const struct frame *frame) {
    const char *name = frame->function;
    return strstr(name, "{lambda") || strstr(name, "$_") || strstr(name, "{{closure}}") ||
           g_str_equal(name, "operator()");
}

bool frame_is_test_framework(const struct frame *frame) {
    bool is_google =
        g_str_has_prefix(frame->function, "testing::") &&
        (!*frame->file || strstr(frame->file, "gtest") || strstr(frame->file, "gmock"));
    return is_google || g_str_has_prefix(frame->function, "Catch::") ||
           g_str_has_prefix(frame->module, "libcmocka.");
}

char *frame_position(const struct frame *frame) {
    if (!*frame->file)
        return g_strdup_printf("%s%s0x%" PRIx64, frame->module, *frame->module ? "+" : "",
                               frame->offset);
    g_autofree char *name = g_path_get_basename(frame->file);
    return g_strdup_printf("%s:%u", name, frame->line);
}

char *frame_describe(const struct frame *frame) {
    g_autofree char *position = frame_position(frame);
    return g_strconcat(position, *frame->function ? " in " : "", frame->function, NULL);
}
