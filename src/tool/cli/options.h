// The options of every command, from one table.
#pragma once

#include "channel/channel.h"
#include "tool/base/error.h"

// Bits, so that an option can belong to several commands.
enum command_id {
    COMMAND_TEST = 1,
    COMMAND_REPLAY = 2,
    COMMAND_SHOW = 4,
    COMMAND_MINIMIZE = 8,
    COMMAND_COMPARE = 16
};
enum { COMMANDS_THAT_SEARCH = COMMAND_TEST | COMMAND_COMPARE }; // they take a program

// A number that has no default until the others are known.
#define NOT_GIVEN UINT64_MAX

struct options {
    struct plan plan; // only its strategy, parameters and shard
    uint64_t schedules, time, seed, jobs, max_steps, max_memory, preemption_bound;
    uint64_t allowance, patience, spurious, cpus; // times are in nanoseconds
    uint64_t reset, backend;
    bool mpi, keep_going, no_shrink, digest, coverage, gdb, help;
    const char *out, *json, *junit, *html, *coverage_graph;
    bool allow_races;
    const char *suppressions;
    GPtrArray *gdb_arguments;

    GPtrArray *rivals; // the strategies to compare
    uint64_t trials, state;
    const char *svg;

    uint64_t lookahead, reducer, candidates;
    bool one_run;
    const char *folder; // for a minimised trace, or NULL

    const char *trace;          // for commands that do not search
    const char *const *program; // with its arguments, or NULL
};

// `argv` starts at the command's name. After an error it still reads on, so as to find --json.
bool options_parse(enum command_id command, int argc, char **argv, struct options *options,
                   GError **error);
void options_clear(struct options *options);

void options_print_help(enum command_id command);
