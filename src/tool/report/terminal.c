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

void terminal_paint(GString *out, enum style style, const char *text) {
    static const char *const colours[] = {
        [STYLE_PLAIN] = "1",      [STYLE_FAINT] = "2",   [STYLE_ERROR] = "1;31",
        [STYLE_WARNING] = "1;33", [STYLE_GOOD] = "1;32",
    };
    if (style == STYLE_NONE)
        g_string_append(out, text);
    else
        g_string_append_printf(out, "\033[%sm%s\033[0m", colours[style], text);
}

gboolean terminal_has_colour(FILE *stream) {
    const char *no_colour = g_getenv("NO_COLOR");
    return terminal_is_capable(stream) && !(no_colour && *no_colour);
}

void terminal_say(FILE *stream, enum style style, const char *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = text_line(text, SIZE_MAX);
    g_autofree char *lead = g_strconcat(label, ":", NULL);
    g_autoptr(GString) painted = g_string_new(NULL);
    terminal_paint(painted, terminal_has_colour(stream) ? style : STYLE_NONE, lead);
    fflush(stdout);
    fprintf(stream, "%s %s\n", painted->str, line);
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
    if (stream && ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col)
        return size.ws_col;
    const char *columns = stream ? g_getenv("COLUMNS") : NULL;
    guint64 width;
    bool is_given =
        columns && g_ascii_string_to_unsigned(columns, 10, 1, G_MAXUINT16, &width, NULL);
    return is_given ? width : DEFAULT_WIDTH;
}

gboolean terminal_is_capable(FILE *stream) {
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}
