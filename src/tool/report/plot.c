#include "tool/base/text.h"
#include "tool/report/standings.h"

enum { LEFT = 90, TOP = 50, WIDTH = 560, HEIGHT = 340, MARGIN = 60, LINE = 18, LETTER = 8 };
enum { TICKS = 5 };

// Okabe and Ito's, which colour-blind readers can tell apart.
static const char *const colours[] = {"#000000", "#0072b2", "#d55e00", "#009e73",
                                      "#cc79a7", "#e69f00", "#56b4e9"};
static const char *const dashes[] = {"none", "7 3", "2 3"};

// The least of 1, 2 and 5 times a power of ten with which the ticks reach `most`.
static uint64_t tick_size(uint64_t most) {
    for (uint64_t unit = 1;; unit *= 10)
        for (const int *digit = (const int[]){1, 2, 5, 0}; *digit; digit++)
            if (*digit * unit * TICKS >= most)
                return *digit * unit;
}

static void add_text(GString *svg, int x, int y, const char *anchor, const char *text) {
    g_autofree char *line = text_line(text, 100), *escaped = g_markup_escape_text(line, -1);
    g_string_append_printf(svg, "<text x='%d' y='%d' text-anchor='%s'>%s</text>\n", x, y, anchor,
                           escaped);
}

static void add_axes(GString *svg, uint64_t x_tick, uint64_t y_tick) {
    for (int i = 0; i <= TICKS; i++) {
        int x = LEFT + i * WIDTH / TICKS, y = TOP + HEIGHT - i * HEIGHT / TICKS;
        g_string_append_printf(svg, "<path d='M%d %dh%dM%d %dv%d' stroke='#ddd'/>\n", LEFT, y,
                               WIDTH, x, TOP, HEIGHT);
        add_text(svg, x, TOP + HEIGHT + LINE, "middle", text_count(i * x_tick));
        add_text(svg, LEFT - LETTER, y + 4, "end", text_count(i * y_tick));
    }
    add_text(svg, LEFT + WIDTH / 2, TOP + HEIGHT + 2 * LINE + 4, "middle", "schedules");
}

// The line runs from the origin through the curve, and comes again as the key to its name.
static void add_line(GString *svg, const struct standing *standing, int index, uint64_t budget,
                     double x_scale, double y_scale) {
    g_string_append_printf(svg, "<path d='M%d %d", LEFT, TOP + HEIGHT);
    for (size_t i = 0; i < CURVE_POINTS && standing->curve[i]; i++)
        g_string_append_printf(svg, "L%d %d",
                               LEFT + (int)((double)standings_schedules_at(i, budget) * x_scale),
                               TOP + HEIGHT - (int)((double)standing->curve[i] * y_scale));
    int x = LEFT + WIDTH + LINE, y = TOP + index * LINE;
    g_string_append_printf(
        svg, "M%d %dh24' fill='none' stroke-width='2' stroke='%s' stroke-dasharray='%s'/>\n", x, y,
        colours[index % G_N_ELEMENTS(colours)],
        dashes[index / G_N_ELEMENTS(colours) % G_N_ELEMENTS(dashes)]);
    add_text(svg, x + 30, y + 4, "start", standing->name);
}

bool standings_plot(const GArray *standings, uint64_t budget, const char *title, const char *path,
                    GError **error) {
    uint64_t most = 0;
    size_t longest = 0;
    for (guint i = 0; i < standings->len; i++) {
        most = MAX(most, standing_states(&g_array_index(standings, struct standing, i)));
        longest = MAX(longest, strlen(g_array_index(standings, struct standing, i).name));
    }
    uint64_t x_tick = tick_size(budget), y_tick = tick_size(most);
    g_autoptr(GString) svg = g_string_new(NULL);
    g_string_printf(svg,
                    "<svg xmlns='http://www.w3.org/2000/svg' width='%zu' height='%u' "
                    "font-family='sans-serif' font-size='13'>\n"
                    "<rect width='100%%' height='100%%' fill='white'/>\n",
                    LEFT + WIDTH + MARGIN + LETTER * longest,
                    TOP + MAX(HEIGHT, standings->len * LINE) + MARGIN);
    g_autofree char *heading = g_strconcat("Distinct states of ", title, NULL);
    add_text(svg, LEFT, TOP - LINE, "start", heading);
    add_axes(svg, x_tick, y_tick);
    for (guint i = 0; i < standings->len; i++)
        add_line(svg, &g_array_index(standings, struct standing, i), (int)i, budget,
                 (double)WIDTH / TICKS / (double)x_tick, (double)HEIGHT / TICKS / (double)y_tick);
    g_string_append(svg, "</svg>\n");
    return g_file_set_contents(path, svg->str, (gssize)svg->len, error);
}
