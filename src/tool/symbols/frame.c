#include "tool/symbols/frame.h"

#include <glib.h>
#include <inttypes.h>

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
