#include "tool/search/replay.h"
#include "tool/base/clock.h"
#include "tool/base/text.h"
#include "tool/cli/commands.h"
#include "tool/launch/debugger.h"
#include "tool/launch/program.h"
#include "tool/report/failure.h"
#include "tool/report/terminal.h"
#include "tool/report/verdict.h"
#include "tool/search/caveats.h"
#include "tool/trace/capture.h"
#include "tool/trace/store.h"

// A program that is named on the command line runs here, where its arguments were typed.
static struct target *open_target(const struct options *options, const struct trace *trace,
                                  GError **error) {
    if (options->program)
        return target_open(options->program, NULL, error);
    if (g_file_test(trace->directory, G_FILE_TEST_IS_DIR))
        return target_open(trace_command(trace), trace->directory, error);
    error_record(error, "the trace's directory %s is not here; name the program after --",
                 trace->directory);
    return NULL;
}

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

static void report_failure(const struct options *options, const struct trace *saved,
                           struct trace *seen, struct summary *summary) {
    seen->schedule = 1;
    struct finding finding = {.trace = seen, .path = g_strdup(options->trace)};
    g_array_append_val(summary->findings, finding);
    failure_print(seen, false);
    if (g_str_equal(seen->failure.kind, saved->failure.kind))
        terminal_say(stdout, STYLE_ERROR, "fail", "the failure repeated");
    else
        terminal_say(stdout, STYLE_ERROR, "fail", "this is not the trace's failure, which was: %s",
                     saved->failure.message);
}

static void run_and_report(const struct options *options, const struct trace *trace,
                           struct replay *replay, bool same_build, struct summary *summary) {
    const struct job *job = replay->launch->job;
    double started = clock_now();
    replay->launch->child.echo = terminal_echo;
    SCOPED(run) run = replay_run(replay, INFINITY, &summary->error);
    terminal_end_echo();
    counts_add(&summary->counts, &job->tally);
    summary->counts.seconds = clock_now() - started;
    if (!run)
        return;
    if (run->outcome.ending == ENDING_FAILED)
        report_failure(options, trace, trace_capture(replay->session->target, run, &job->story),
                       summary);
    else if (run->outcome.ending == ENDING_PASSED)
        terminal_say(stdout, STYLE_GOOD, "pass", "the failure did not repeat");
    else if (run->outcome.ending == ENDING_DIVERGED)
        refuse_divergence(trace, run, same_build, &summary->error);
    else
        error_record(&summary->error, "the replay was cut short%s",
                     run->outcome.ending == ENDING_CUT ? " by the step limit"
                                                       : ": see the caveats");
    caveats_collect(replay->session, summary->caveats);
    verdict_print_caveats(summary);
}

void command_replay(const struct options *options, struct summary *summary) {
    GError **error = &summary->error;
    SCOPED(trace) trace = trace_load(options->trace, error);
    SCOPED(target) target = trace ? open_target(options, trace, error) : NULL;
    if (!target || !target_set_input(target, trace->input, error))
        return;
    bool debugger = options->gdb || options->gdb_arguments->len;
    struct plan plan = {
        .seed = trace->seed,
        .backend = debugger ? BACKEND_THREADS : options->backend,
        .forward_output = true,
        .debugger = debugger,
    };
    SCOPED(replay) replay = replay_open(target, &plan, &trace->model, error);
    if (!replay)
        return;
    bool same_build = is_same_build(target, trace);
    replay_cue_trace(replay, trace, same_build);

    g_autofree char *command = text_command((const char *const *)target->command);
    terminal_say(stdout, STYLE_PLAIN, "replaying", "%s    (in %s)", command, target->directory);
    fflush(stdout);
    if (debugger)
        debugger_exec(replay->launch, options->gdb_arguments, error);
    else
        run_and_report(options, trace, replay, same_build, summary);
}
