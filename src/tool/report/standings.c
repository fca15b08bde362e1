#include "tool/report/standings.h"

#include "tool/base/text.h"
#include "tool/report/terminal.h"

#define ROW "%-*s  %11s  %12s  %10s  %9s  %12s\n"

void standings_print_header(int width) {
    terminal_print(ROW, width, "", "trials that", "schedules", "seconds", "failing", "distinct");
    terminal_print(ROW, width, "strategy", "found a bug", "to the bug", "to the bug", "schedules",
                   "states");
}

void standings_print_row(const struct standing *standing, int width) {
    uint64_t found = standing->found;
    const struct counts *survey = &standing->survey;
    g_autofree char *trials =
        g_strdup_printf("%s/%s", text_count(found), text_count(standing->trials));
    g_autofree char *seconds = g_strdup_printf("%.3f", standing->seconds_to_bug / MAX(found, 1));
    g_autofree char *failing =
        g_strdup_printf("%.2f%%", 100.0 * survey->failing / MAX(survey->schedules, 1));
    uint64_t schedules = (standing->schedules_to_bug + found / 2) / MAX(found, 1);
    terminal_print(ROW, width, standing->name, trials, found ? text_count(schedules) : "-",
                   found ? seconds : "-", survey->schedules ? failing : "-",
                   survey->schedules ? text_count(standing_states(standing)) : "-");
    fflush(stdout);
}

static json_t *mean(double sum, uint64_t count) {
    return count ? json_real(sum / (double)count) : json_null();
}

static json_t *describe_curve(const struct standing *standing, uint64_t budget) {
    json_t *curve = json_array();
    for (size_t i = 0; i < CURVE_POINTS && standing->curve[i]; i++)
        if (!i || standings_schedules_at(i, budget) > standings_schedules_at(i - 1, budget))
            json_array_append_new(curve,
                                  json_pack("[II]", (json_int_t)standings_schedules_at(i, budget),
                                            (json_int_t)standing->curve[i]));
    return curve;
}

json_t *standings_describe(const GArray *standings, uint64_t budget) {
    json_t *list = json_array();
    for (guint i = 0; i < standings->len; i++) {
        const struct standing *one = &g_array_index(standings, struct standing, i);
        json_t *json = json_pack("{ss sI sI}", "strategy", one->name, "trials",
                                 (json_int_t)one->trials, "found", (json_int_t)one->found);
        json_object_set_new(json, "schedules_to_bug", mean(one->schedules_to_bug, one->found));
        json_object_set_new(json, "seconds_to_bug", mean(one->seconds_to_bug, one->found));
        json_object_set_new(json, "schedules", json_integer(one->total.schedules));
        json_object_set_new(json, "seconds", json_real(one->total.seconds));
        json_object_set_new(json, "failing_share",
                            mean(one->survey.failing, one->survey.schedules));
        json_object_set_new(json, "states", json_integer(standing_states(one)));
        json_object_set_new(json, "curve", describe_curve(one, budget));
        json_array_append_new(list, json);
    }
    return list;
}
