#include "tool/base/file.h"
#include "tool/base/text.h"
#include "tool/report/standings.h"

enum { LEFT = 100, TOP = 50, WIDTH = 560, HEIGHT = 340, MARGIN = 60, LINE = 20, LETTER = 8 };
enum { KEY = LEFT + WIDTH + 2 * LINE, SWATCH = 36, MOST_TICKS = 7 };

// Okabe and Ito's, which colour-blind readers can tell apart.
static const char *const colours[] = {"#000000", "#0072b2", "#d55e00", "#009e73",
                                      "#cc79a7", "#e69f00", "#56b4e9"};
// Lines often coincide, and each must show through the gaps of those that are drawn after it.
static const char *const dashes[] = {"none", "10 4", "5 4", "10 3 2 3", "2 3"};

// The least of 1, 2 and 5 times a power of ten with which the ticks reach `most`.
static uint64_t tick_size(uint64_t most) {
    for (uint64_t unit = 1;; unit *= 10)
        for (const int *digit = (const int[]){1, 2, 5, 0}; *digit; digit++)
            if (*digit * unit * MOST_TICKS >= most)
                return *digit * unit;
}

static void add_text(GString *svg, int x, int y, const char *anchor, const char *text) {
    g_autofree char *line = text_line(text, 100), *escaped = g_markup_escape_text(line, -1);
    g_string_append_printf(svg, "<text x='%d' y='%d' text-anchor='%s'>%s</text>\n", x, y, anchor,
                           escaped);
}

static int x_of(uint64_t schedules, uint64_t budget) {
    return LEFT + (int)((double)schedules / (double)budget * WIDTH);
}

static int y_of(uint64_t states, uint64_t ceiling) {
    return TOP + HEIGHT - (int)((double)states / (double)ceiling * HEIGHT);
}

static void add_axes(GString *svg, uint64_t budget, uint64_t ceiling, uint64_t y_tick) {
    for (uint64_t schedules = 0; schedules <= budget; schedules += tick_size(budget)) {
        int x = x_of(schedules, budget);
        g_string_append_printf(svg, "<path d='M%d %dv5' stroke='#888'/>\n", x, TOP + HEIGHT);
        add_text(svg, x, TOP + HEIGHT + LINE, "middle", text_count(schedules));
    }
    for (uint64_t states = 0; states <= ceiling; states += y_tick) {
        int y = y_of(states, ceiling);
        g_string_append_printf(svg, "<path d='M%d %dh%d' stroke='%s'/>\n", LEFT, y, WIDTH,
                               states ? "#e4e4e4" : "#888");
        add_text(svg, LEFT - LETTER, y + 4, "end", text_count(states));
    }
    add_text(svg, LEFT + WIDTH / 2, TOP + HEIGHT + 2 * LINE + 4, "middle", "schedules");
    g_string_append(svg, "<g transform='rotate(-90)'>");
    add_text(svg, -TOP - HEIGHT / 2, LINE, "middle", "distinct states");
    g_string_append(svg, "</g>\n");
}

// The line runs from the origin through the curve, and comes again as the key to its name.
static void add_line(GString *svg, const struct standing *standing, int index, uint64_t budget,
                     uint64_t ceiling) {
    g_string_append_printf(svg, "<path d='M%d %d", LEFT, TOP + HEIGHT);
    for (size_t i = 0; i < CURVE_POINTS && standing->curve[i]; i++)
        g_string_append_printf(svg, "L%d %d", x_of(standings_schedules_at(i, budget), budget),
                               y_of(standing->curve[i], ceiling));
    int y = TOP + index * LINE;
    g_string_append_printf(
        svg, "M%d %dh%d' fill='none' stroke-width='2' stroke='%s' stroke-dasharray='%s'/>\n", KEY,
        y, SWATCH, colours[index % G_N_ELEMENTS(colours)], dashes[index % G_N_ELEMENTS(dashes)]);
    add_text(svg, KEY + SWATCH + LETTER, y + 4, "start", standing->name);
}

bool standings_plot(const GArray *standings, uint64_t budget, const char *title, const char *path,
                    GError **error) {
    uint64_t most = 0;
    size_t longest = 0;
    for (guint i = 0; i < standings->len; i++) {
        most = MAX(most, standing_states(&g_array_index(standings, struct standing, i)));
        longest = MAX(longest, strlen(g_array_index(standings, struct standing, i).name));
    }
    uint64_t y_tick = tick_size(most), ceiling = (most / y_tick + 1) * y_tick;
    int width = KEY + SWATCH + LETTER * (int)(longest + strlen(text_count(most)) + 3) + LINE;
    int height = TOP + MAX(HEIGHT, (int)standings->len * LINE) + MARGIN;
    g_autoptr(GString) svg = g_string_new(NULL);
    g_string_printf(svg,
                    "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
                    "viewBox='0 0 %d %d' font-family='sans-serif' font-size='13' "
                    "stroke-linejoin='round'>\n"
                    "<rect width='100%%' height='100%%' fill='white'/>\n"
                    "<g font-size='15' font-weight='bold'>",
                    width, height, width, height);
    g_autofree char *heading = g_strconcat("Distinct states of ", title, NULL);
    add_text(svg, LEFT, TOP - LINE, "start", heading);
    g_string_append(svg, "</g>\n");
    add_axes(svg, budget, ceiling, y_tick);
    for (int i = 0; i < (int)standings->len; i++) {
        const struct standing *standing = &g_array_index(standings, struct standing, i);
        uint64_t states = standing_states(standing);
        add_line(svg, standing, i, budget, ceiling);
        add_text(svg, width - LINE, TOP + i * LINE + 4, "end", states ? text_count(states) : "-");
    }
    g_string_append(svg, "</svg>\n");
    return file_write(path, svg->str, error);
}
