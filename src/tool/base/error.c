#include "tool/base/error.h"

void error_record(GError **error, const char *format, ...) {
    if (!error || *error)
        return;
    va_list arguments;
    va_start(arguments, format);
    *error = g_error_new_valist(g_quark_from_static_string("heddle"), 0, format, arguments);
    va_end(arguments);
}
