#include "tool/search/replay.h"

#include "tool/base/clock.h"
#include "tool/base/names.h"
#include "tool/compile/source.h"
#include "tool/search/suppressions.h"

enum { UNCHECKED = -1 };

struct target *replay_open_target(const struct trace *trace, const char *const *command,
                                  GError **error) {
    if (!command && !g_file_test(trace->directory, G_FILE_TEST_IS_DIR)) {
        error_record(error, "the trace's directory %s is not here; name the program after --",
                     trace->directory);
        return NULL;
    }
    if (command && source_is_named(command[0])) {
        error_record(error, "%s is a source file; build it with heddle cc, and name the binary",
                     command[0]);
        return NULL;
    }
    SCOPED(target)
    target = command ? target_open(command, NULL, error)
                     : target_open(trace_command(trace), trace->directory, error);
    return target && target_set_input(target, trace->input, error) ? g_steal_pointer(&target)
                                                                   : NULL;
}

struct replay *replay_open(struct target *target, const struct plan *plan,
                           const struct model *model, GError **error) {
    struct plan once = *plan;
    once.model = *model;
    once.replay = !plan->trials;
    once.keep_going = false;
    once.schedules = once.jobs = 1;
    SCOPED(session) session = session_open(target, &once, error);
    struct launch *launch = session ? session_add(session, error) : NULL;
    if (!launch)
        return NULL;
    struct replay *replay = g_new(struct replay, 1);
    *replay = (struct replay){g_steal_pointer(&session), launch};
    return replay;
}

void replay_close(struct replay *replay) {
    session_close(replay->session);
    g_free(replay);
}

void replay_cue_choices(struct replay *replay, const GArray *choices) {
    struct job *job = replay->launch->job;
    job->cue_count = choices->len;
    for (guint i = 0; i < choices->len; i++)
        job->cues[i] = (struct cue){g_array_index(choices, choice, i), UNCHECKED, 0};
}

void replay_set_reduction(struct replay *replay, const GArray *removals, const GArray *pins) {
    struct reduction *reduction = &replay->launch->job->reduction;
    if (removals) {
        reduction->removal_count = MIN(removals->len, MAX_REMOVALS);
        for (guint i = 0; i < reduction->removal_count; i++)
            reduction->removals[i] = g_array_index(removals, struct removal, i);
    }
    if (pins) {
        reduction->pin_count = MIN(pins->len, MAX_PINS);
        for (guint i = 0; i < reduction->pin_count; i++)
            reduction->pins[i] = g_array_index(pins, struct pin, i);
    }
}

void replay_cue_trace(struct replay *replay, const struct trace *trace, bool same_build) {
    g_autofree int32_t *operations = g_new0(int32_t, trace->operations->len);
    for (guint i = 0; i < trace->operations->len; i++) {
        enum operation known = names_find_operation(trace_operation(trace, i));
        operations[i] = known < OPERATION_COUNT ? (int32_t)known : UNCHECKED;
    }
    struct job *job = replay->launch->job;
    replay_set_reduction(replay, trace->removals, trace->pins);
    job->cue_count = trace->events->len;
    for (guint i = 0; i < trace->events->len; i++) {
        const struct trace_event *event = trace_event(trace, i);
        job->cues[i] = (struct cue){
            .choice = event->choice,
            .operation = operations[event->step.operation],
            .site = same_build ? trace_site(trace, event->step.site)->offset : 0,
        };
    }
}

static bool await_end(struct launch *launch, double seconds, GError **error) {
    double deadline = clock_now() + seconds;
    while (launch->child.pid) {
        enum wakeup wakeup = suppressions_await(launch->session, -1, deadline);
        if (wakeup == WAKEUP_INTERRUPT)
            return error_set(error, "the replay was interrupted");
        if (wakeup == WAKEUP_DEADLINE)
            return error_set(error, "the replay did not end within %.0f seconds", seconds);
        if (!launch_settle(launch, error))
            return false;
    }
    return true;
}

struct run *replay_run(struct replay *replay, double seconds, GError **error) {
    bool ended = launch_start(replay->launch, error) && await_end(replay->launch, seconds, error);
    children_stop();
    return ended ? run_copy(replay->launch->job) : NULL;
}
