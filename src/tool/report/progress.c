#include "tool/report/progress.h"

#include "tool/base/text.h"
#include "tool/report/terminal.h"

#define CLEAR_LINE "\r\033[K"

static const double LONGEST_SILENCE_SECONDS = 60;

static double next_plain_line = 5;
static bool line_is_live;

char *progress_describe(const struct counts *counts) {
    double rate = (double)counts->schedules / MAX(counts->seconds, 1e-6);
    g_autofree char *speed =
        rate < 10 ? g_strdup_printf("%.1f", rate) : g_strdup(text_count((uint64_t)rate));
    return g_strdup_printf("%s schedule%s in %.2f s (%s/s)", text_count(counts->schedules),
                           text_plural(counts->schedules), counts->seconds, speed);
}

// `auto` spends only some of its runs on an exhaustive search, and may have given that up.
static void append_forecast(GString *line, const struct counts *counts) {
    const struct extent *extent = &counts->extent;
    if (extent->share <= 0 || extent->share >= 1 || extent->runs < counts->schedules / 8)
        return;
    double seconds = counts->seconds * (1 - extent->share) / extent->share;
    g_string_append_printf(line, ", of roughly %s; %s s left",
                           text_magnitude((double)counts->schedules / extent->share),
                           text_magnitude(seconds));
}

void progress_update(const struct counts *counts) {
    g_autofree char *so_far = progress_describe(counts);
    g_autoptr(GString) line = g_string_new("searching: ");
    g_string_append(line, so_far);
    if (counts->failing)
        g_string_append_printf(line, ", %s failing", text_count(counts->failing));
    append_forecast(line, counts);
    line_is_live = terminal_is_capable(stderr);
    if (line_is_live) {
        fprintf(stderr, CLEAR_LINE "%.*s", (int)terminal_width(stderr) - 1, line->str);
    } else if (counts->seconds >= next_plain_line) {
        fprintf(stderr, "%s\n", line->str);
        next_plain_line = counts->seconds + MIN(2 * counts->seconds, LONGEST_SILENCE_SECONDS);
    }
}

void progress_end(void) {
    if (line_is_live)
        fputs(CLEAR_LINE, stderr);
    line_is_live = false;
}
