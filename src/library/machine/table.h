// Reading a machine's table of rules. A state is known by its row, which its rules follow.
#pragma once

#include "library/base.h"

#include <heddle/machine.h>

typedef const struct heddle_rule rule;

static inline bool table_is_state(rule *row) {
    return row->kind <= HEDDLE_RULE_COLD_STATE;
}

// A `state` of NULL stands for the rules that come before any state.
#define FOR_EACH_RULE(row, table, state)                                                           \
    for (rule *row = (state) ? (state) + 1 : (table)->rules;                                       \
         row < (table)->end && !table_is_state(row); row++)

rule *table_first_state(const struct heddle_machine *table);
rule *table_state(const struct heddle_machine *table, int number);

// A state's rule of one kind, or NULL.
rule *table_rule(const struct heddle_machine *table, rule *state, enum heddle_rule_kind kind);

// A state's rule for a type, or else its wildcard, or NULL.
rule *table_rule_for(const struct heddle_machine *table, rule *state,
                     const struct heddle_type *type);

// Tells coverage what there is to cover, and says whether coverage is wanted.
bool table_declare(const struct heddle_machine *table);

// Counts a state, a rule of it or a transition. `state` is NULL for a rule that precedes them all.
void table_cover(const struct heddle_machine *table, rule *state, rule *row, rule *target);
