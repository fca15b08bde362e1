// A running table: its stack of states, and what a message does to it. State machines and monitors
// are both one.
#pragma once

#include "library/machine/table.h"

enum move { MOVE_NONE, MOVE_GOTO, MOVE_PUSH, MOVE_POP, MOVE_HALT, MOVE_FORBIDDEN };

struct automaton {
    const struct heddle_machine *table;
    void *data;
    void (*changed)(struct automaton *self); // the stack has; it precedes any entry action

    // The bottom is NULL, for the rules that precede every state.
    rule **stack, *small_stack[4];
    uint32_t depth, capacity;

    struct heddle_message *current, *raised;
    enum move move; // that the running handler has asked for
    rule *target;
    bool is_halted, is_covered;
};

static inline rule *automaton_state(const struct automaton *self) {
    return self->stack[self->depth - 1];
}

// `data` must outlive it.
void automaton_init(struct automaton *self, const struct heddle_machine *table, void *data,
                    void (*changed)(struct automaton *));

// Runs the HEDDLE_FINALLY action, and frees what the automaton holds.
void automaton_clear(struct automaton *self);

// The rule for a type in the topmost state that has one, or NULL.
rule *automaton_rule_for(const struct automaton *self, const struct heddle_type *type);

// These also do all that follows: changes of state, and raised messages.
void automaton_start(struct automaton *self);

// Takes the message over. NULL runs the default action.
void automaton_handle(struct automaton *self, struct heddle_message *message);
