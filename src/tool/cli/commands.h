// The commands of `heddle`. Each is one file, and one row of the table in commands.c.
#pragma once

#include "tool/cli/options.h"
#include "tool/search/summary.h"

// Returns the exit status.
int commands_run(int argc, char **argv);

// A command prints its results and fills in the summary. Its caller prints the summary's error.
void command_test(const struct options *options, struct summary *summary);
void command_replay(const struct options *options, struct summary *summary);
void command_show(const struct options *options, struct summary *summary);
