// A state machine is an automaton that an actor's inbox feeds.
#include "library/actor/actor.h"
#include "library/machine/automaton.h"

#include <stdlib.h>
#include <string.h>

struct machine {
    struct actor actor;
    struct automaton automaton;
    const void *site; // of its creation, which stands for its receives

    // What it waits for in its present states.
    struct heddle_pattern pattern;
    const struct heddle_type **types, *few_types[4];
    uint64_t timeout;

    max_align_t data[];
};

static void list_type(struct machine *self, const struct heddle_type *type) {
    size_t count = self->pattern.type_count;
    for (size_t i = 0; i < count; i++)
        if (self->types[i] == type)
            return;
    if (self->types == self->few_types && count == sizeof self->few_types / sizeof type) {
        const struct heddle_machine *table = self->automaton.table;
        self->types = memcpy(allocate((table->end - table->rules + 1) * sizeof type),
                             self->few_types, sizeof self->few_types);
    }
    self->types[self->pattern.type_count++] = type;
}

static bool defers(const struct machine *self, const struct heddle_type *type) {
    rule *row = automaton_rule_for(&self->automaton, type);
    return row && row->kind == HEDDLE_RULE_DEFER;
}

// The pattern lists the types that are not treated as those are that no rule names.
static void list_exceptions(struct machine *self) {
    const struct automaton *automaton = &self->automaton;
    bool defers_others = defers(self, HEDDLE_TYPE(HeddleAny));
    self->pattern.except = !defers_others;
    if (defers_others && !defers(self, HEDDLE_TYPE(HeddleHalt)))
        list_type(self, HEDDLE_TYPE(HeddleHalt));
    for (uint32_t level = 0; level < automaton->depth; level++)
        FOR_EACH_RULE (row, automaton->table, automaton->stack[level])
            if (row->type && (row->kind == HEDDLE_RULE_DEFER) != defers_others &&
                defers(self, row->type) != defers_others)
                list_type(self, row->type);
    self->pattern.types = self->types;
}

static void changed(struct automaton *automaton) {
    struct machine *self = CONTAINER_OF(automaton, struct machine, automaton);
    heddle_worker_show_state(automaton_state(automaton)->name);
    self->pattern = (struct heddle_pattern){0};
    self->timeout = HEDDLE_FOREVER;
    bool has_deferral = false;
    for (uint32_t level = 0; level < automaton->depth; level++)
        FOR_EACH_RULE (row, automaton->table, automaton->stack[level]) {
            has_deferral |= row->kind == HEDDLE_RULE_DEFER;
            if (row->kind == HEDDLE_RULE_DEFAULT)
                self->timeout = 0;
        }
    if (has_deferral)
        list_exceptions(self);
}

static void await_message(const struct machine *self) {
    if (!self->automaton.is_halted)
        actor_idle(&self->pattern, self->timeout, self->site);
}

static void begin(struct actor *actor) {
    struct machine *self = (struct machine *)actor;
    automaton_start(&self->automaton);
    await_message(self);
}

static void resume(struct actor *actor, struct heddle_message *message) {
    struct machine *self = (struct machine *)actor;
    automaton_handle(&self->automaton, message);
    await_message(self);
}

static void clear(struct actor *actor) {
    struct machine *self = (struct machine *)actor;
    automaton_clear(&self->automaton);
    if (self->types != self->few_types)
        free(self->types);
}

heddle_id heddle_create(const struct heddle_machine *table, const void *data) {
    static const struct actor_kind kind = {begin, resume, clear};
    struct machine *machine = allocate(sizeof *machine + table->data_size);
    machine->actor = (struct actor){.kind = &kind};
    automaton_init(&machine->automaton, table, machine->data, changed);
    machine->site = HEDDLE_CALLER;
    machine->types = machine->few_types;
    if (data)
        memcpy(machine->data, data, table->data_size);
    else
        memset(machine->data, 0, table->data_size);
    struct heddle_worker_options options = {.name = table->name};
    return actor_start(&machine->actor, &options, BOND_NONE, HEDDLE_CALLER);
}
