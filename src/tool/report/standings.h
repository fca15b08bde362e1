// The results of `heddle compare`: a table, JSON and a plot.
#pragma once

#include "tool/search/contest.h"

#include <jansson.h>

// The table grows a row at a time. `width` is that of the longest name.
void standings_print_header(int width);
void standings_print_row(const struct standing *standing, int width);

// `standings` holds struct standing, and `budget` is the schedules that each search could run.
json_t *standings_describe(const GArray *standings, uint64_t budget);

// Distinct states against schedules, as SVG.
bool standings_plot(const GArray *standings, uint64_t budget, const char *title, const char *path,
                    GError **error);

// The schedules that had run at a point of a curve.
static inline uint64_t standings_schedules_at(size_t point, uint64_t budget) {
    return ((unsigned __int128)budget * (point + 1) + CURVE_POINTS - 1) / CURVE_POINTS;
}
