#include "tool/report/sheet.h"

#include "tool/base/text.h"

enum { LONGEST_PIECE = 400 };

struct sheet sheet_new(FILE *stream) {
    return (struct sheet){.text = g_string_new(NULL),
                          .width = MIN(terminal_width(stream), LONGEST_PIECE),
                          .has_colour = stream && terminal_has_colour(stream)};
}

struct sheet sheet_like(const struct sheet *other) {
    return (struct sheet){g_string_new(NULL), other->width, 0, other->has_colour};
}

void sheet_clear(struct sheet *sheet) {
    g_string_free(sheet->text, true);
}

size_t sheet_add(struct sheet *sheet, enum style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *piece = text_line(text, LONGEST_PIECE);
    terminal_paint(sheet->text, sheet->has_colour && *piece ? style : STYLE_NONE, piece);
    return g_utf8_strlen(piece, -1);
}

void sheet_end_line(struct sheet *sheet) {
    GString *text = sheet->text;
    while (text->len && text->str[text->len - 1] == ' ')
        g_string_truncate(text, text->len - 1);
    g_string_append_c(text, '\n');
    sheet->height++;
}

void sheet_say(struct sheet *sheet, enum style style, const char *label, const char *text) {
    g_autofree char *line = text_line(text, SIZE_MAX);
    sheet_add(sheet, style, "%s:", label);
    g_string_append_printf(sheet->text, " %s", line);
    sheet_end_line(sheet);
}

void sheet_append(struct sheet *sheet, const struct sheet *more) {
    g_string_append(sheet->text, more->text->str);
    sheet->height += more->height;
}
