#include "tool/cli/commands.h"

#include "tool/cli/values.h"
#include "tool/compile/compile.h"
#include "tool/report/json.h"
#include "tool/report/junit.h"
#include "tool/report/terminal.h"

static const struct command {
    const char *name, *operands, *summary;
    enum command_id id;
    void (*run)(const struct options *options, struct summary *summary);
} commands[] = {
    {"test", "[OPTIONS] [--] PROGRAM [ARG...]", "Search a program's schedules for a failure",
     COMMAND_TEST, command_test},
    {"replay", "[OPTIONS] TRACE [-- PROGRAM [ARG...]]",
     "Run a trace's schedule again, optionally on a rebuilt program", COMMAND_REPLAY,
     command_replay},
    {"minimize", "[OPTIONS] TRACE [-- PROGRAM [ARG...]]",
     "Shrink a failing test: threads, then operations, then switches", COMMAND_MINIMIZE,
     command_minimize},
    {"show", "[--html FILE] TRACE", "Explain a trace without running anything", COMMAND_SHOW,
     command_show},
    {"compare", "[OPTIONS] [--] PROGRAM [ARG...]", "Measure strategies side by side on a program",
     COMMAND_COMPARE, command_compare},
};

static void print_overview(FILE *stream) {
    fputs("Heddle runs a threaded program under many schedules, until one fails.\n\n"
          "Usage: heddle COMMAND [ARG...]\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("  cc, c++   Compile with instrumentation; also installed as heddle-cc and heddle-c++\n",
          stream);
    fputs("\n'heddle COMMAND --help' lists a command's options, and 'heddle --version' gives the "
          "version.\nExit status: 0 if no failure was found, 1 if the program failed, 2 if Heddle "
          "could not tell.\n",
          stream);
}

static const struct command *find(const char *name, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(name, commands[i].name))
            return &commands[i];
        g_ptr_array_add(names, (void *)commands[i].name);
    }
    value_unknown("command", name, names, error);
    return NULL;
}

static void print_error(const GError *error) {
    if (error)
        terminal_say(stderr, STYLE_ERROR, "heddle", "%s", error->message);
}

static void dispatch(const struct command *command, const struct options *options,
                     struct summary *summary) {
    if (options->help) {
        printf("%s.\n\nUsage: heddle %s %s\n", command->summary, command->name, command->operands);
        options_print_help(command->id);
    } else if (command->id & COMMANDS_THAT_SEARCH ? !options->program : !options->trace) {
        error_record(&summary->error, "no %s given; usage: heddle %s %s",
                     command->id & COMMANDS_THAT_SEARCH ? "program" : "trace", command->name,
                     command->operands);
    } else {
        command->run(options, summary);
    }
}

static enum verdict run(const struct command *command, int argc, char **argv) {
    struct options options;
    struct summary summary;
    summary_init(&summary);
    if (options_parse(command->id, argc, argv, &options, &summary.error))
        dispatch(command, &options, &summary);
    print_error(summary.error);
    fflush(stdout);
    enum verdict verdict = summary_verdict(&summary);
    bool reports = !options.help && !summary.is_silent;
    g_autoptr(GError) error = NULL;
    if (options.json && reports && !json_report_write(&summary, options.json, &error))
        verdict = VERDICT_ERROR;
    const char *const *subject =
        options.trace ? (const char *[]){options.trace, NULL} : options.program;
    if (options.junit && reports && !junit_report_write(&summary, subject, options.junit, &error))
        verdict = VERDICT_ERROR;
    print_error(error);
    summary_clear(&summary);
    options_clear(&options);
    return verdict;
}

static bool is_compiler(const char *name) {
    return !g_strcmp0(name, "cc") || !g_strcmp0(name, "c++");
}

// `name` is "cc" or "c++". The arguments are the compiler's, so Heddle reads no options in them.
static int run_compiler(const char *name, char **arguments) {
    g_autoptr(GError) error = NULL;
    enum language language = g_str_equal(name, "cc") ? LANGUAGE_C : LANGUAGE_CXX;
    int status = compile_run(language, (const char *const *)arguments, &error);
    print_error(error);
    return error ? VERDICT_ERROR : status;
}

int commands_run(int argc, char **argv) {
    const char *dash = argc ? strrchr(argv[0], '-') : NULL;
    if (dash && is_compiler(dash + 1))
        return run_compiler(dash + 1, argv + 1);
    if (argc && is_compiler(argv[1]))
        return run_compiler(argv[1], argv + 2);
    if (argc < 2) {
        print_overview(stderr);
        return VERDICT_ERROR;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("heddle " HEDDLE_VERSION);
        return 0;
    }
    bool help = g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]);
    if (help && argc == 2) {
        print_overview(stdout);
        return 0;
    }
    g_autoptr(GError) error = NULL;
    if (help && is_compiler(argv[2])) {
        printf("Compile with instrumentation.\n\nUsage: heddle %s ARG...\n\n"
               "The arguments are those of the system's %s.\n",
               argv[2], argv[2]);
        return 0;
    }
    const struct command *command = find(argv[help ? 2 : 1], &error);
    print_error(error);
    if (!command)
        return VERDICT_ERROR;
    if (help)
        return run(command, 2, (char *[]){argv[2], (char[]){"--help"}, NULL});
    return run(command, argc - 1, argv + 1);
}
