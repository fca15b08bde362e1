// The coverage of states and transitions, for people.
#pragma once

#include "tool/search/coverage.h"

void coverage_print(const struct coverage_node *root);

// In Graphviz's language.
bool coverage_write_graph(const struct coverage_node *root, const char *path, GError **error);
