#include "tool/base/file.h"
#include "tool/base/text.h"
#include "tool/cli/commands.h"
#include "tool/report/failure.h"
#include "tool/report/html.h"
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
    if (options->html) {
        g_autofree char *page = html_render(trace, options->trace);
        file_write(options->html, page, &summary->error);
        return;
    }
    failure_print(trace, true);
    g_autofree char *command = text_command(trace_command(trace));
    terminal_say(stdout, STYLE_PLAIN, "program", "%s    (in %s)", command, trace->directory);
    failure_print_origin(trace, options->trace);
    if (fflush(stdout) != 0 || ferror(stdout))
        error_record(&summary->error, "cannot write standard output");
}
