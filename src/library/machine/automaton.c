#include "library/machine/automaton.h"

#include <stdlib.h>
#include <string.h>

static THREAD_LOCAL struct automaton *running;

// A rule, and the place in the stack of the state that it belongs to.
struct match {
    rule *row;
    uint32_t level;
};

void automaton_init(struct automaton *self, const struct heddle_machine *table, void *data,
                    void (*changed)(struct automaton *)) {
    *self = (struct automaton){.table = table,
                               .data = data,
                               .changed = changed,
                               .stack = self->small_stack,
                               .depth = 1,
                               .capacity = sizeof self->small_stack / sizeof *self->small_stack,
                               .is_covered = table_declare(table)};
}

static void act(struct automaton *self, rule *row) {
    if (row)
        ((void (*)(void *))row->function)(self->data);
}

// Runs an action that may not change the state.
static void act_in_place(struct automaton *self, rule *row) {
    self->move = MOVE_FORBIDDEN;
    act(self, row);
    self->move = MOVE_NONE;
}

static struct match find_kind(const struct automaton *self, enum heddle_rule_kind kind) {
    struct match match = {NULL, self->depth};
    while (!match.row && match.level > 0)
        match.row = table_rule(self->table, self->stack[--match.level], kind);
    return match;
}

// A raised message cannot wait, so it passes over the rules that would defer it.
static struct match find_type(const struct automaton *self, const struct heddle_type *type,
                              bool can_defer) {
    for (uint32_t level = self->depth; level-- > 0;) {
        rule *row = table_rule_for(self->table, self->stack[level], type);
        if (row && (can_defer || row->kind != HEDDLE_RULE_DEFER))
            return (struct match){row, level};
    }
    return (struct match){0};
}

rule *automaton_rule_for(const struct automaton *self, const struct heddle_type *type) {
    return find_type(self, type, true).row;
}

void automaton_clear(struct automaton *self) {
    running = self;
    act_in_place(self, find_kind(self, HEDDLE_RULE_FINALLY).row);
    running = NULL;
    heddle_message_free(self->current);
    for (struct heddle_message *message; (message = self->raised);) {
        self->raised = message->next_;
        heddle_message_free(message);
    }
    if (self->stack != self->small_stack)
        free(self->stack);
}

static void leave_state(struct automaton *self) {
    act_in_place(self, table_rule(self->table, automaton_state(self), HEDDLE_RULE_EXIT));
    self->depth--;
}

static void grow_stack(struct automaton *self) {
    rule **stack = allocate(2 * self->capacity * sizeof *stack);
    memcpy(stack, self->stack, self->capacity * sizeof *stack);
    if (self->stack != self->small_stack)
        free(self->stack);
    self->stack = stack;
    self->capacity *= 2;
}

// Gives the entry rule, which has run.
static rule *enter_state(struct automaton *self, rule *state) {
    if (self->depth == self->capacity)
        grow_stack(self);
    self->stack[self->depth++] = state;
    self->changed(self);
    if (self->is_covered)
        table_cover(self->table, state, NULL, NULL);
    rule *entry = table_rule(self->table, state, HEDDLE_RULE_ENTRY);
    act(self, entry);
    return entry;
}

// Makes the move that `cause` asked for from `source`, and those that entry actions then ask for.
static void make_moves(struct automaton *self, rule *source, rule *cause) {
    for (enum move move; (move = self->move) != MOVE_NONE;) {
        self->move = MOVE_NONE;
        if (move == MOVE_HALT) {
            self->is_halted = true;
            return;
        }
        if (move == MOVE_POP && self->depth == 2)
            fail_at(HEDDLE_FAILURE_MISUSE, self->table->file, cause->line,
                    "%s cannot pop %s, which is its only state", self->table->name,
                    automaton_state(self)->name);
        if (move != MOVE_PUSH)
            leave_state(self);
        rule *target = move == MOVE_POP ? automaton_state(self) : self->target;
        if (self->is_covered)
            table_cover(self->table, source, cause, target);
        if (move == MOVE_POP)
            self->changed(self);
        else
            cause = enter_state(self, source = target);
    }
}

static void apply(struct automaton *self, struct match match) {
    rule *row = match.row;
    if (self->is_covered)
        table_cover(self->table, self->stack[match.level], row, NULL);
    switch (row->kind) {
    case HEDDLE_RULE_ON:
        ((void (*)(void *, void *))row->function)(self->data, heddle_payload(self->current));
        break;
    case HEDDLE_RULE_DO:
    case HEDDLE_RULE_DEFAULT:
        act(self, row);
        break;
    case HEDDLE_RULE_GOTO:
    case HEDDLE_RULE_PUSH:
    case HEDDLE_RULE_POP:
        while (match.level && self->depth > match.level + 1)
            leave_state(self);
        self->move = row->kind == HEDDLE_RULE_GOTO   ? MOVE_GOTO
                     : row->kind == HEDDLE_RULE_PUSH ? MOVE_PUSH
                                                     : MOVE_POP;
        self->target = self->move == MOVE_POP ? NULL : table_state(self->table, row->number);
        break;
    default:
        break;
    }
    if (self->move)
        make_moves(self, automaton_state(self), row);
}

static void dispatch(struct automaton *self, struct heddle_message *message) {
    self->current = message;
    struct match match = find_type(self, message->type, false);
    if (match.row)
        apply(self, match);
    else if (message->type == HEDDLE_TYPE(HeddleHalt))
        self->is_halted = true;
    else
        fail_at(HEDDLE_FAILURE_MISUSE, self->table->file, automaton_state(self)->line,
                "unhandled event: %s has no rule for %s in state %s", self->table->name,
                message->type->name, automaton_state(self)->name);
    self->current = NULL;
    heddle_message_free(message);
}

static void dispatch_raised(struct automaton *self) {
    for (struct heddle_message *message; !self->is_halted && (message = self->raised);) {
        self->raised = message->next_;
        dispatch(self, message);
    }
}

void automaton_start(struct automaton *self) {
    struct automaton *outer = running;
    running = self;
    rule *first = table_first_state(self->table);
    make_moves(self, first, enter_state(self, first));
    dispatch_raised(self);
    running = outer;
}

void automaton_handle(struct automaton *self, struct heddle_message *message) {
    struct automaton *outer = running;
    running = self;
    struct match fallback = message ? (struct match){0} : find_kind(self, HEDDLE_RULE_DEFAULT);
    if (message)
        dispatch(self, message);
    else if (fallback.row)
        apply(self, fallback);
    dispatch_raised(self);
    running = outer;
}

static struct automaton *caller(const char *function) {
    if (!running)
        fail_misuse("%s was called outside a state machine or monitor", function);
    return running;
}

static struct automaton *ask(const char *function, enum move move) {
    struct automaton *self = caller(function);
    if (self->move == MOVE_FORBIDDEN)
        fail_misuse("%s called %s in an exit or final action", self->table->name, function);
    if (self->move != MOVE_NONE)
        fail_misuse("%s called %s after asking for another change of state", self->table->name,
                    function);
    self->move = move;
    return self;
}

void heddle_goto(int state) {
    struct automaton *self = ask(__func__, MOVE_GOTO);
    self->target = table_state(self->table, state);
}

void heddle_push(int state) {
    struct automaton *self = ask(__func__, MOVE_PUSH);
    self->target = table_state(self->table, state);
}

void heddle_pop(void) {
    ask(__func__, MOVE_POP);
}

void heddle_halt(void) {
    ask(__func__, MOVE_HALT);
}

void heddle_raise(struct heddle_message *message) {
    struct heddle_message **link = &caller(__func__)->raised;
    while (*link)
        link = &(*link)->next_;
    message->next_ = NULL;
    *link = message;
}

const struct heddle_message *heddle_current(void) {
    return caller(__func__)->current;
}
