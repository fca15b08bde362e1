// Which states, rules and transitions of a program's state machines and monitors a search used.
#pragma once

#include "channel/channel.h"
#include "tool/base/error.h"

// A tree. Below its root come machines, their states, the events that those handled, and the states
// that followed, each in the order of the program's table.
struct coverage_node {
    const char *name; // interned, and safe to print
    uint64_t count;
    bool is_counted; // and not only on the way to a transition, or the rules for any state
    struct coverage_node *first_child, *next;
};

#define FOR_EACH_CHILD(child, node)                                                                \
    for (const struct coverage_node *child = (node)->first_child; child; child = child->next)

struct coverage_node *coverage_new(void);
void coverage_free(struct coverage_node *root);

// Adds a job's counts. False if the job had no room for some.
bool coverage_add(struct coverage_node *root, const struct coverage *counts);
