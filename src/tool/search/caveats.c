#include "tool/search/caveats.h"

#include "tool/base/names.h"
#include "tool/launch/run.h"
#include "tool/symbols/symbols.h"

enum { SHOWN_FRAMES = 3 };

static void append_stack(GString *line, const struct job *job, const struct stack *stack) {
    g_autoptr(GArray) modules = run_copy_modules(job);
    SCOPED(symbols) symbols = symbols_open(modules);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));
    for (uint32_t i = 0; i < MIN(stack->depth, MAX_FRAMES); i++)
        symbols_frames(symbols, stack->frames[i], frames);
    // The innermost frame says which call it was, and the user's own say who made it.
    for (guint i = 0, shown = 0; i < frames->len && shown < SHOWN_FRAMES; i++) {
        const struct frame *frame = &g_array_index(frames, struct frame, i);
        if (i > 0 && frame->system)
            continue;
        g_autofree char *place = frame_describe(frame);
        g_string_append_printf(line, "%s %s", shown++ ? ", from" : "; at", place);
    }
}

static char *describe(const struct job *job, enum caveat_kind kind) {
    const struct caveat *caveat = &job->caveats[kind];
    GString *line = g_string_new(names_caveat(kind));
    if (*caveat->detail)
        g_string_append_printf(line, ": %.*s", (int)sizeof caveat->detail, caveat->detail);
    if (caveat->stack.depth)
        append_stack(line, job, &caveat->stack);
    return g_string_free(line, false);
}

static bool has_found_race(const struct session *session) {
    for (uint32_t i = 0; i < session->launch_count; i++) {
        const struct outcome *outcome = &session->launches[i]->job->outcome;
        if (outcome->ending == ENDING_FAILED &&
            (outcome->kind == FAILURE_RACE || outcome->kind == FAILURE_USE_AFTER_FREE))
            return true;
    }
    return false;
}

void caveats_collect(const struct session *session, GPtrArray *lines) {
    for (enum caveat_kind kind = 0; kind < CAVEAT_KIND_COUNT; kind++) {
        if (kind == CAVEAT_DOUBTFUL_RACE && has_found_race(session))
            continue;
        for (uint32_t i = 0; i < session->launch_count; i++) {
            const struct job *job = session->launches[i]->job;
            if (job->caveats[kind].raised) {
                g_ptr_array_add(lines, describe(job, kind));
                break;
            }
        }
    }
}
