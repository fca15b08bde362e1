// The commands of `heddle`. Each is one file, and one row of the table in commands.c.
#pragma once

#include "tool/cli/options.h"
#include "tool/compile/source.h"
#include "tool/search/search.h"

// Returns the exit status.
int commands_run(int argc, char **argv);

// A command prints its results and fills in the summary. Its caller prints the summary's error.
void command_test(const struct options *options, struct summary *summary);
void command_replay(const struct options *options, struct summary *summary);
void command_minimize(const struct options *options, struct summary *summary);
void command_show(const struct options *options, struct summary *summary);
void command_compare(const struct options *options, struct summary *summary);

// What `compare` does as `test` does.

// Sets `*build` if the program is a source file.
struct target *command_open_target(const struct options *options, struct source_build **build,
                                   GError **error);
struct search_request command_make_request(const struct options *options);

// A search that saw no run to its end has not shown that the program passes.
bool command_check_extent(const struct options *options, const struct search_result *result,
                          GError **error);
