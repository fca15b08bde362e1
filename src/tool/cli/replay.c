#include "tool/search/replay.h"
#include "tool/base/clock.h"
#include "tool/base/text.h"
#include "tool/cli/commands.h"
#include "tool/launch/debugger.h"
#include "tool/launch/program.h"
#include "tool/minimize/rebuilt.h"
#include "tool/report/failure.h"
#include "tool/report/terminal.h"
#include "tool/report/verdict.h"
#include "tool/search/caveats.h"
#include "tool/trace/capture.h"
#include "tool/trace/store.h"

struct rerun {
    const struct options *options;
    const struct trace *trace;
    struct summary *summary;
    bool same_build;
    struct rebuilt rebuilt; // its `choices` are NULL if the trace's own are followed
};

static bool is_same_build(const struct target *target, const struct trace *trace) {
    const char *binary = program_is_script(target->path) ? trace->executable : target->path;
    return *trace->build_id && g_str_equal(program_build_id(binary), trace->build_id);
}

static void refuse_divergence(const struct trace *trace, const struct run *run, bool same_build,
                              GError **error) {
    uint64_t index = run->outcome.choice_count;
    g_autoptr(GString) expected = g_string_new(NULL);
    const struct trace_event *event = index < trace->events->len ? trace_event(trace, index) : NULL;
    if (!event) {
        g_string_assign(expected, "the trace ends there, but ");
    } else if (event->step.operation) {
        g_autofree char *step = trace_step_text(trace, &event->step);
        uint32_t place = trace_step_place(trace, &event->step);
        g_autofree char *position = frame_position(trace_frame(trace, place));
        g_string_printf(expected, "expected %s to %s%s%s, but ",
                        trace_worker_name(trace, event->worker), step, place ? " at " : "",
                        place ? position : "");
    }
    error_record(error, "the replay diverged at step %s: %s%s%s", text_count(index + 1),
                 expected->str, run->outcome.message,
                 same_build ? "" : " (the program is not the build that was traced)");
}

static const char *describe_repetition(const struct rerun *rerun) {
    if (rerun->same_build)
        return "the failure repeated";
    switch (rerun->rebuilt.fit) {
    case FIT_GUIDED:
        return "the failure is still there, in a run that kept as close to the trace as it could";
    case FIT_NEARBY:
        return "the failure is still there: the run closest to the trace passed, but one near it "
               "did not";
    default:
        return "the failure is still there, on the trace's own schedule";
    }
}

static void report_failure(const struct rerun *rerun, struct trace *seen) {
    seen->schedule = 1;
    struct finding finding = {.trace = seen, .path = g_strdup(rerun->options->trace)};
    g_array_append_val(rerun->summary->findings, finding);
    failure_print(seen, false);
    if (rebuilt_fails_alike(rerun->trace, seen))
        terminal_say(stdout, STYLE_ERROR, "fail", "%s", describe_repetition(rerun));
    else
        terminal_say(stdout, STYLE_ERROR, "fail", "this is not the trace's failure, which was: %s",
                     rerun->trace->failure.message);
}

static void report_pass(const struct rerun *rerun) {
    if (!rerun->rebuilt.choices)
        terminal_say(stdout, STYLE_GOOD, "pass", "the failure did not repeat");
    else
        terminal_say(
            stdout, STYLE_GOOD, "pass",
            "the failure did not repeat, in the run closest to the trace or in %s near it; "
            "`heddle test` searches further",
            text_count(rerun->rebuilt.nearby_runs));
}

static void report(const struct rerun *rerun, const struct replay *replay, const struct run *run) {
    GError **error = &rerun->summary->error;
    SCOPED(trace) seen = trace_capture(replay->session->target, run, &replay->launch->job->story);
    if (rerun->rebuilt.fit != FIT_EXACT && rebuilt_is_unrelated(rerun->trace, seen))
        error_record(error, "the replay diverged: %s runs none of the functions in the trace",
                     trace_command(seen)[0]);
    else if (run->outcome.ending == ENDING_FAILED)
        report_failure(rerun, g_steal_pointer(&seen));
    else if (run->outcome.ending == ENDING_PASSED)
        report_pass(rerun);
    else if (run->outcome.ending == ENDING_DIVERGED && rerun->rebuilt.choices)
        error_record(error,
                     "the program is not repeatable: a second run of one schedule diverged: %s",
                     run->outcome.message);
    else if (run->outcome.ending == ENDING_DIVERGED)
        refuse_divergence(rerun->trace, run, rerun->same_build, error);
    else
        error_record(error, "the replay was cut short%s",
                     run->outcome.ending == ENDING_CUT ? " by the step limit"
                                                       : ": see the caveats");
}

static void run_and_report(const struct rerun *rerun, struct replay *replay) {
    struct summary *summary = rerun->summary;
    double started = clock_now();
    replay->launch->child.echo = terminal_echo;
    SCOPED(run) run = replay_run(replay, INFINITY, &summary->error);
    terminal_end_echo();
    counts_add(&summary->counts, &replay->launch->job->tally);
    summary->counts.schedules += rerun->rebuilt.nearby_runs;
    summary->counts.seconds = clock_now() - started;
    if (!run)
        return;
    report(rerun, replay, run);
    caveats_collect(replay->session, summary->caveats);
    verdict_print_caveats(summary);
}

static void show_run(const struct rerun *rerun, struct target *target) {
    const struct options *options = rerun->options;
    GError **error = &rerun->summary->error;
    bool debugger = options->gdb || options->gdb_arguments->len;
    struct plan plan = {
        .seed = rerun->trace->seed,
        .backend = debugger ? BACKEND_THREADS : options->backend,
        .forward_output = true,
        .debugger = debugger,
    };
    SCOPED(replay) replay = replay_open(target, &plan, &rerun->trace->model, error);
    if (!replay)
        return;
    replay_cue_trace(replay, rerun->trace, rerun->same_build);
    if (rerun->rebuilt.choices && rerun->rebuilt.fit != FIT_EXACT)
        replay_cue_choices(replay, rerun->rebuilt.choices);
    if (debugger)
        debugger_exec(replay->launch, options->gdb_arguments, error);
    else
        run_and_report(rerun, replay);
}

void command_replay(const struct options *options, struct summary *summary) {
    GError **error = &summary->error;
    SCOPED(trace) trace = trace_load(options->trace, error);
    SCOPED(target) target = trace ? replay_open_target(trace, options->program, error) : NULL;
    if (!target)
        return;
    g_autofree char *command = text_command((const char *const *)target->command);
    children_prepare();
    terminal_say(stdout, STYLE_PLAIN, "replaying", "%s    (in %s)", command, target->directory);
    fflush(stdout);

    struct rerun rerun = {options, trace, summary, .same_build = is_same_build(target, trace)};
    struct lab_settings settings = {.plan = {.seed = trace->seed, .backend = options->backend},
                                    .lookahead = options->lookahead};
    // An unconfirmed trace has no steps to be guided by.
    if (rerun.same_build || *trace->doubt ||
        rebuilt_search(target, trace, &settings, &rerun.rebuilt, error))
        show_run(&rerun, target);
    g_clear_pointer(&rerun.rebuilt.choices, g_array_unref);
}
