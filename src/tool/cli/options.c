#include "tool/cli/options.h"

#include "tool/base/file.h"
#include "tool/cli/strategies.h"
#include "tool/cli/values.h"
#include "tool/compile/source.h"
#include "tool/launch/session.h"
#include "tool/minimize/lab.h"

#include <getopt.h>
#include <stdio.h>

enum { TEST = COMMAND_TEST, REPLAY = COMMAND_REPLAY, MINIMIZE = COMMAND_MINIMIZE, ALL = -1 };
enum { COMPARE = COMMAND_COMPARE, SEARCH = COMMANDS_THAT_SEARCH };
enum { OPERAND = 1, FIRST_LONG_ONLY = 256, MOST_SECONDS = 1000000000 };

enum kind {
    KIND_FLAG,
    KIND_TEXT,
    KIND_OUTPUT,
    KIND_LIST,
    KIND_INTEGER,
    KIND_SECONDS,
    KIND_WORD,
    KIND_STRATEGY,
    KIND_SHARD,
};

#define SETS(type, member) .kind = KIND_##type, .offset = offsetof(struct options, member)

static const struct row {
    const char *name;
    char letter;
    const char *argument;
    int commands;
    const char *summary;
    const char *initial; // as a user would type it
    enum kind kind;
    size_t offset;
    double low, high;
} rows[] = {
    {"strategy", 's', "NAME", TEST, "how to pick schedules: see below", "auto",
     SETS(STRATEGY, plan)},
    {"schedules", 'n', "N", TEST, "stop after N schedules", NULL, SETS(INTEGER, schedules), 1,
     1e18},
    {"time", 't', "SECONDS", TEST, "stop after this long (default 10, unless -n is given)", NULL,
     SETS(SECONDS, time), 0.001, MOST_SECONDS},
    {"seed", 0, "N", TEST, "with -j1 and -n, repeat a search (default random)", NULL,
     SETS(INTEGER, seed), 0, 9e18},
    {"jobs", 'j', "N", TEST, "search in parallel (default: the cores available)", NULL,
     SETS(INTEGER, jobs), 1, MAX_JOBS},
    {"shard", 0, "I/N", TEST, "take only slice I of N, counting from 0 or from 1", NULL,
     SETS(SHARD, plan)},
    {"mpi", 0, NULL, TEST, "run one search across the ranks that mpirun started", NULL,
     SETS(FLAG, mpi)},
    {"preemption-bound", 0, "N", TEST, "for dfs: stop after schedules with N preemptions", NULL,
     SETS(INTEGER, preemption_bound), 0, UINT16_MAX},
    {"keep-going", 0, NULL, TEST, "count failing schedules; report each distinct failure", NULL,
     SETS(FLAG, keep_going)},
    {"no-shrink", 0, NULL, TEST, "report a failing schedule as it was found", NULL,
     SETS(FLAG, no_shrink)},
    {"coverage", 0, NULL, TEST, "list the states and transitions that the search used", NULL,
     SETS(FLAG, coverage)},
    {"coverage-graph", 0, "FILE", TEST, "write them as a Graphviz graph", NULL,
     SETS(OUTPUT, coverage_graph)},
    {"strategy", 's', "NAME", COMPARE, "one to compare; may be repeated (default: all that sample)",
     NULL, SETS(LIST, rivals)},
    {"trials", 0, "N", COMPARE, "searches for each strategy", "100", SETS(INTEGER, trials), 0, 1e9},
    {"schedules", 'n', "N", COMPARE, "end a trial after N schedules (default 10000)", NULL,
     SETS(INTEGER, schedules), 1, 1e18},
    {"time", 't', "SECONDS", COMPARE, "also end a trial after this long", NULL, SETS(SECONDS, time),
     0.001, MOST_SECONDS},
    {"seed", 0, "N", COMPARE, "of the first trial (default random)", NULL, SETS(INTEGER, seed), 0,
     9e18},
    {"state", 0, ABSTRACTION_WORDS, COMPARE, "the states to count", "default", SETS(WORD, state)},
    {"svg", 0, "FILE", COMPARE, "plot distinct states against schedules", NULL, SETS(OUTPUT, svg)},
    {"time", 't', "SECONDS", MINIMIZE, "stop after this long, with the smallest test so far", NULL,
     SETS(SECONDS, time), 0.001, MOST_SECONDS},
    {"seed", 0, "N", MINIMIZE, "of the search (default: the trace's)", NULL, SETS(INTEGER, seed), 0,
     9e18},
    {"lookahead", 0, "N", MINIMIZE | REPLAY, "steps of a thread that a guided run may skip",
     G_STRINGIFY(DEFAULT_LOOKAHEAD), SETS(INTEGER, lookahead), 0, 1e6},
    {"method", 0, "guided|uncontrolled|random", MINIMIZE, "the last two are baselines", "guided",
     SETS(WORD, reducer)},
    {"one-run", 0, NULL, MINIMIZE, "give each smaller test a single run to fail in", NULL,
     SETS(FLAG, one_run)},
    {"candidates", 0, "N", MINIMIZE, "how many removals the random method tries", "100",
     SETS(INTEGER, candidates), 0, 1e9},
    {"out", 0, "DIR", MINIMIZE, "where the new trace goes (default: beside the old)", NULL,
     SETS(TEXT, folder)},
    {"out", 0, "DIR", SEARCH, "where traces go", "heddle-out", SETS(TEXT, out)},
    {"json", 0, "FILE", SEARCH | REPLAY | MINIMIZE, "write a summary as JSON", NULL,
     SETS(OUTPUT, json)},
    {"junit", 0, "FILE", TEST | REPLAY, "write the result as JUnit XML", NULL, SETS(OUTPUT, junit)},
    {"html", 0, "FILE", COMMAND_SHOW, "write a page that steps through the run", NULL,
     SETS(OUTPUT, html)},
    {"max-steps", 0, "N", SEARCH, "cut each run after N steps (default 50000000)", NULL,
     SETS(INTEGER, max_steps), 1, MAX_STEPS},
    {"max-memory", 0, "MB", SEARCH,
     "cut a run that takes more (default: all jobs share 3/4 of RAM)", NULL,
     SETS(INTEGER, max_memory), 16, 1e9},
    {"allowance", 0, "SECONDS", SEARCH, "how long early timeouts may stall a thread", "0.999",
     SETS(SECONDS, allowance), 0, MOST_SECONDS},
    {"allow-races", 0, NULL, SEARCH,
     "schedule at racing accesses, and report only what comes of them", NULL,
     SETS(FLAG, allow_races)},
    {"suppressions", 0, "FILE", SEARCH, "races to ignore, in ThreadSanitizer's format", NULL,
     SETS(TEXT, suppressions)},
    {"spurious", 0, "N", SEARCH, "spurious wake-ups allowed in a run", "1", SETS(INTEGER, spurious),
     0, 1e6},
    {"patience", 0, "SECONDS", SEARCH, "real time to wait for the outside world", "2",
     SETS(SECONDS, patience), 0, MOST_SECONDS},
    {"cpus", 0, "N", SEARCH, "the CPU count that the program sees", "4", SETS(INTEGER, cpus), 1,
     1024},
    {"reset", 0, "in-place|fork", SEARCH, "how a run gets a fresh process", "in-place",
     SETS(WORD, reset)},
    {"backend", 0, "fibers|threads", TEST | REPLAY | MINIMIZE, "what threads run on", "fibers",
     SETS(WORD, backend)},
    {"digest", 0, NULL, TEST, "report a hash of every choice made", NULL, SETS(FLAG, digest)},
    {"gdb", 0, NULL, REPLAY, "run under gdb, which stops at the failure", NULL, SETS(FLAG, gdb)},
    {"gdb-arg", 0, "ARG", REPLAY, "give gdb an argument; may be repeated; implies --gdb", NULL,
     SETS(LIST, gdb_arguments)},
    {"help", 'h', NULL, ALL, "show this help", NULL, SETS(FLAG, help)},
};

#define ROW_COUNT G_N_ELEMENTS(rows)

static int code_of(const struct row *row) {
    return row->letter ? row->letter : FIRST_LONG_ONLY + (int)(row - rows);
}

static const struct row *row_of(enum command_id command, int code) {
    for (const struct row *row = rows; row < rows + ROW_COUNT; row++)
        if (code_of(row) == code && row->commands & command)
            return row;
    return NULL;
}

// Shard N is shard 0, so either way of counting covers them all.
static bool store_shard(const char *text, struct plan *plan, GError **error) {
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    uint64_t index, count;
    if (g_strv_length(parts) != 2)
        return error_set(error, "expected I/N, as in 2/8");
    if (!value_integer(parts[1], 1, MAX_SHARDS, &count, error) ||
        !value_integer(parts[0], 0, count, &index, error))
        return false;
    plan->shard = index % count;
    plan->shard_count = count;
    return true;
}

// If an option's value is forgotten, the program or trace that follows is taken for it.
static bool check_output(const char *path, GError **error) {
    const char *kind = g_str_has_suffix(path, ".trace") ? "a trace's name"
                       : source_is_named(path)          ? "a source file's name"
                       : file_is_program(path)          ? "a program"
                                                        : NULL;
    return !kind || error_set(error, "expected the file to write, but %s is %s", path, kind);
}

static bool store(const struct row *row, const char *text, void *field, GError **error) {
    switch (row->kind) {
    case KIND_FLAG:
        *(bool *)field = true;
        return true;
    case KIND_OUTPUT:
    case KIND_TEXT:
        if (row->kind == KIND_OUTPUT && !check_output(text, error))
            return false;
        *(const char **)field = text;
        return *text || error_set(error, "expected a path");
    case KIND_LIST:
        g_ptr_array_add(*(GPtrArray **)field, (void *)text);
        return true;
    case KIND_INTEGER:
        return value_integer(text, (uint64_t)row->low, (uint64_t)row->high, field, error);
    case KIND_SECONDS: {
        double seconds;
        if (!value_real(text, row->low, row->high, &seconds, error))
            return false;
        *(uint64_t *)field = (uint64_t)(seconds * 1e9);
        return true;
    }
    case KIND_WORD:
        return value_word(text, row->argument, field, error);
    case KIND_STRATEGY:
        return strategies_parse(text, field, error);
    case KIND_SHARD:
        return store_shard(text, field, error);
    }
    g_assert_not_reached();
}

static void apply(const struct row *row, const char *text, struct options *options,
                  GError **error) {
    g_autoptr(GError) fault = NULL;
    if (!store(row, text, (char *)options + row->offset, &fault))
        error_record(error, "--%s: %s", row->name, fault->message);
}

static void set_defaults(struct options *options) {
    *options = (struct options){.gdb_arguments = g_ptr_array_new(), .rivals = g_ptr_array_new()};
    for (const struct row *row = rows; row < rows + ROW_COUNT; row++) {
        if (row->initial)
            apply(row, row->initial, options, NULL);
        else if (row->kind == KIND_INTEGER || row->kind == KIND_SECONDS)
            *(uint64_t *)((char *)options + row->offset) = NOT_GIVEN;
    }
}

// Explains why getopt refused `word`.
static void refuse(enum command_id command, const char *word, GError **error) {
    const struct row *known = row_of(command, optopt);
    if (known) {
        error_record(error, "--%s %s", known->name,
                     known->argument ? "needs a value" : "takes no value");
        return;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const struct row *row = rows; row < rows + ROW_COUNT; row++)
        if (row->commands & command)
            g_ptr_array_add(names, g_strconcat("--", row->name, NULL));
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    value_unknown("option", name, names, error);
}

// Returns the short options. For a search they end at the program, whose own options follow it.
static char *describe_for_getopt(enum command_id command, struct option *longs) {
    GString *letters = g_string_new(command & SEARCH ? "+" : "-");
    for (const struct row *row = rows; row < rows + ROW_COUNT; row++) {
        if (!(row->commands & command))
            continue;
        *longs++ = (struct option){row->name, row->argument ? required_argument : no_argument, NULL,
                                   code_of(row)};
        if (row->letter)
            g_string_append_printf(letters, "%c%s", row->letter, row->argument ? ":" : "");
    }
    return g_string_free(letters, false);
}

bool options_parse(enum command_id command, int argc, char **argv, struct options *options,
                   GError **error) {
    set_defaults(options);
    struct option longs[ROW_COUNT + 1] = {0};
    g_autofree char *letters = describe_for_getopt(command, longs);
    opterr = optind = 0;
    for (int code, word = 1; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;
         word = optind) {
        if (code == OPERAND && options->trace)
            error_record(error, "unexpected argument '%s'%s", optarg,
                         command & (REPLAY | MINIMIZE) ? "; a program goes after --" : "");
        else if (code == OPERAND)
            options->trace = optarg;
        else if (code == '?')
            refuse(command, argv[word], error);
        else
            apply(row_of(command, code), optarg, options, error);
    }
    if (!(command & SEARCH) && !options->trace && optind < argc)
        options->trace = argv[optind++];
    if (optind < argc)
        options->program = (const char *const *)argv + optind;
    return !*error;
}

void options_clear(struct options *options) {
    g_ptr_array_unref(options->gdb_arguments);
    g_ptr_array_unref(options->rivals);
}

void options_print_help(enum command_id command) {
    puts("\nOptions:");
    for (const struct row *row = rows; row < rows + ROW_COUNT; row++) {
        if (!(row->commands & command))
            continue;
        g_autofree char *form = g_strjoin(" ", row->name, row->argument, NULL);
        if (row->letter)
            printf("  -%c, --%-23s %s", row->letter, form, row->summary);
        else
            printf("      --%-23s %s", form, row->summary);
        if (row->initial)
            printf(" (default %s)", row->initial);
        putchar('\n');
    }
    if (command & SEARCH)
        strategies_print_help();
}
