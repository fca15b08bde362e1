#include "tool/report/terminal.h"

#include "tool/base/text.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_WIDTH = 100 };

static GString *unechoed; // the start of a character whose end has not arrived
static bool within_line;

static size_t write_safely(const char *bytes, size_t length, bool more) {
    g_autoptr(GString) safe = g_string_new(NULL);
    size_t taken = text_append_safe(safe, bytes, length, more);
    fputs(safe->str, stdout);
    return taken;
}

void terminal_print(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    write_safely(text, strlen(text), false);
}

void terminal_say(FILE *stream, enum style style, const char *label, const char *format, ...) {
    static const char *const colours[] = {
        [STYLE_PLAIN] = "1",
        [STYLE_ERROR] = "1;31",
        [STYLE_WARNING] = "1;33",
        [STYLE_GOOD] = "1;32",
    };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = text_line(text, SIZE_MAX);
    const char *no_colour = g_getenv("NO_COLOR");
    fflush(stdout);
    if (terminal_is_capable(stream) && !(no_colour && *no_colour))
        fprintf(stream, "\033[%sm%s:\033[0m %s\n", colours[style], label, line);
    else
        fprintf(stream, "%s: %s\n", label, line);
}

void terminal_echo(const char *bytes, size_t length) {
    if (!unechoed)
        unechoed = g_string_new(NULL);
    g_string_append_len(unechoed, bytes, (gssize)length);
    g_string_erase(unechoed, 0, (gssize)write_safely(unechoed->str, unechoed->len, true));
    within_line = bytes[length - 1] != '\n';
    fflush(stdout);
}

void terminal_end_echo(void) {
    if (!unechoed)
        return;
    write_safely(unechoed->str, unechoed->len, false);
    g_string_free(g_steal_pointer(&unechoed), true);
    fputs(within_line ? "\n\n" : "\n", stdout);
}

size_t terminal_width(FILE *stream) {
    struct winsize size = {0};
    ioctl(fileno(stream), TIOCGWINSZ, &size);
    return size.ws_col ? size.ws_col : DEFAULT_WIDTH;
}

gboolean terminal_is_capable(FILE *stream) {
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}
