// A monitor is an automaton that runs in a section, on whichever worker notifies it.
#include "library/machine/automaton.h"

#include <heddle/monitor.h>
#include <string.h>

struct instance {
    struct automaton automaton;
    const struct heddle_monitor *monitor;
    uint32_t threshold;
    bool is_running;
    max_align_t data[];
};

static void changed(struct automaton *automaton) {
    const struct instance *self = (struct instance *)automaton;
    rule *state = automaton_state(automaton);
    heddle_worker_show_monitor(&(struct heddle_monitor_state){
        .monitor = self->monitor,
        .monitor_name = automaton->table->name,
        .name = state->name,
        .file = automaton->table->file,
        .line = state->line,
        .heat = state->kind == HEDDLE_RULE_HOT_STATE    ? HEDDLE_HEAT_HOT
                : state->kind == HEDDLE_RULE_COLD_STATE ? HEDDLE_HEAT_COLD
                                                        : HEDDLE_HEAT_NONE,
        .threshold = self->threshold,
    });
}

static struct instance *create(const struct heddle_monitor *monitor) {
    const struct heddle_machine *table = &monitor->machine;
    struct instance *self = allocate(sizeof *self + table->data_size);
    *self = (struct instance){.monitor = monitor, .threshold = HEDDLE_DEFAULT_THRESHOLD};
    memset(self->data, 0, table->data_size);
    for (rule *row = table->rules; row < table->end; row++) {
        if (row->kind == HEDDLE_RULE_THRESHOLD)
            self->threshold = (uint32_t)row->number;
        if (row->kind == HEDDLE_RULE_DEFER || row->kind == HEDDLE_RULE_DEFAULT)
            fail_at(HEDDLE_FAILURE_MISUSE, table->file, row->line,
                    "the monitor %s has no inbox, so it cannot have this rule", table->name);
    }
    automaton_init(&self->automaton, table, self->data, changed);
    return self;
}

// Starts the monitor if need be, and gives it the message if there is one.
static void run(struct heddle_monitor *monitor, struct heddle_message *message) {
    heddle_worker_hold();
    heddle_worker_touch(monitor, HEDDLE_WRITE);
    bool is_new = !monitor->instance;
    if (is_new)
        monitor->instance = create(monitor);
    struct instance *self = monitor->instance;
    if (self->is_running)
        fail_misuse("the monitor %s was notified by its own handler", monitor->machine.name);
    self->is_running = true;
    uint64_t *outer = heddle_worker_observe_for(&monitor->observed);
    if (is_new)
        automaton_start(&self->automaton);
    if (message)
        automaton_handle(&self->automaton, message);
    if (self->automaton.is_halted)
        fail_misuse("the monitor %s cannot halt", monitor->machine.name);
    heddle_worker_observe_for(outer);
    self->is_running = false;
    heddle_worker_leave();
}

void heddle_notify(struct heddle_monitor *monitor, struct heddle_message *message) {
    message->sender = message->key = heddle_worker_self();
    run(monitor, message);
}

void heddle_monitor_declare(struct heddle_monitor *monitor) {
    if (table_first_state(&monitor->machine)->kind == HEDDLE_RULE_HOT_STATE)
        run(monitor, NULL);
    else
        table_declare(&monitor->machine);
}
