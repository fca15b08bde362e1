#include "tool/search/suppressions.h"

#include "tool/base/clock.h"
#include "tool/base/text.h"
#include "tool/launch/run.h"
#include "tool/symbols/symbols.h"

static const double LINGER_SECONDS = 0.01, TICK_SECONDS = 0.002;

enum { POLL_MICROSECONDS = 100 };

static const struct kind {
    const char *name;
    enum muting muting;
} kinds[] = {
    {"race", MUTING_ALWAYS},    {"race_top", MUTING_ON_TOP}, {"called_from_lib", MUTING_NEVER},
    {"thread", MUTING_NEVER},   {"mutex", MUTING_NEVER},     {"signal", MUTING_NEVER},
    {"deadlock", MUTING_NEVER},
};

// A pattern matches anywhere in a name, unless ^ or $ ties it to an end. Only * is a wildcard, but
// GLib's ? can hardly match more than was meant.
static char *make_glob(const char *pattern) {
    bool starts = g_str_has_prefix(pattern, "^"), ends = g_str_has_suffix(pattern, "$");
    return g_strdup_printf("%s%.*s%s", starts ? "" : "*", (int)strlen(pattern) - starts - ends,
                           pattern + starts, ends ? "" : "*");
}

static bool add_rule(GArray *rules, char *line) {
    char *pattern = strchr(line, ':');
    if (!pattern)
        return false;
    *pattern++ = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) && *g_strchug(pattern); i++) {
        if (!g_str_equal(g_strchomp(line), kinds[i].name))
            continue;
        g_autofree char *glob = make_glob(pattern);
        g_array_append_vals(rules, &(struct suppression){text_intern(glob), kinds[i].muting}, 1);
        return true;
    }
    return false;
}

bool suppressions_load(struct target *target, const char *path, GError **error) {
    g_autofree char *text = NULL;
    size_t length;
    if (!g_file_get_contents(path, &text, &length, error))
        return false;
    if (strlen(text) != length)
        return error_set(error, "%s is not a text file in UTF-8", path);
    const char *mark = "\xef\xbb\xbf";
    g_auto(GStrv) lines = g_strsplit(text + (g_str_has_prefix(text, mark) ? 3 : 0), "\n", -1);
    for (guint i = 0; lines[i]; i++)
        if (*g_strstrip(lines[i]) && *lines[i] != '#' && !add_rule(target->suppressions, lines[i]))
            return error_set(error, "%s:%u: expected a suppression, such as race:my_function", path,
                             i + 1);
    return true;
}

// Heddle's names of functions have no parameters, which patterns written for ThreadSanitizer may.
static bool matches(const char *glob, const struct frame *frame) {
    g_autofree char *bare = g_strndup(glob, strcspn(glob, "("));
    return g_pattern_match_simple(glob, frame->function) ||
           (strlen(bare) > 1 && g_pattern_match_simple(bare, frame->function)) ||
           g_pattern_match_simple(glob, frame->file) || g_pattern_match_simple(glob, frame->module);
}

static enum muting judge(const GArray *rules, struct symbols *symbols, uintptr_t address) {
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));
    symbols_frames(symbols, address, frames);
    enum muting muting = MUTING_NEVER;
    for (guint i = 0; i < rules->len; i++) {
        const struct suppression *rule = &g_array_index(rules, struct suppression, i);
        for (guint j = 0; j < frames->len && (j == 0 || rule->muting == MUTING_ALWAYS); j++)
            if (matches(rule->glob, &g_array_index(frames, struct frame, j)))
                muting = MAX(muting, rule->muting);
    }
    return muting;
}

static void serve(const GArray *rules, struct job *job) {
    g_autoptr(GArray) modules = run_copy_modules(job);
    SCOPED(symbols) symbols = symbols_open(modules);
    for (double latest = clock_now(); clock_now() < latest + LINGER_SECONDS;) {
        uintptr_t address = job->question.address;
        if (!address) {
            g_usleep(POLL_MICROSECONDS);
            continue;
        }
        if (job->module_count != modules->len)
            return;
        job->question.answer = judge(rules, symbols, address);
        job->question.address = 0;
        latest = clock_now();
    }
}

void suppressions_answer(const struct session *session) {
    for (uint32_t i = 0; i < session->launch_count; i++)
        if (session->launches[i]->job->question.address)
            serve(session->target->suppressions, session->launches[i]->job);
}

enum wakeup suppressions_await(const struct session *session, int bell, double deadline) {
    for (;;) {
        double tick = session->search->answers ? clock_now() + TICK_SECONDS : INFINITY;
        enum wakeup wakeup = children_wait(bell, MIN(deadline, tick));
        if (wakeup != WAKEUP_DEADLINE || tick >= deadline)
            return wakeup;
        suppressions_answer(session);
    }
}
