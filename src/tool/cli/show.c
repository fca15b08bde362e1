#include "tool/base/text.h"
#include "tool/cli/commands.h"
#include "tool/report/failure.h"
#include "tool/report/terminal.h"
#include "tool/trace/store.h"

void command_show(const struct options *options, struct summary *summary) {
    if (options->program) {
        error_record(&summary->error, "unexpected argument '%s'", options->program[0]);
        return;
    }
    SCOPED(trace) trace = trace_load(options->trace, &summary->error);
    if (!trace)
        return;
    failure_print(trace, true);
    g_autofree char *command = text_command(trace_command(trace));
    terminal_say(stdout, STYLE_PLAIN, "program", "%s    (in %s)", command, trace->directory);
    failure_print_origin(trace, options->trace);
}
