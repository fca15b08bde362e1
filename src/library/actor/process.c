#include "library/actor/actor.h"

#include <heddle/process.h>

struct process {
    struct actor actor;
    void (*routine)(void *argument);
    void *argument;
};

static void begin(struct actor *actor) {
    const struct process *self = (struct process *)actor;
    self->routine(self->argument);
}

static heddle_id spawn(void (*routine)(void *), void *argument, enum bond_kind bond,
                       const void *site) {
    static const struct actor_kind kind = {.begin = begin};
    struct process *process = allocate(sizeof *process);
    *process = (struct process){{.kind = &kind}, routine, argument};
    struct heddle_worker_options options = {.code = (void (*)(void))routine};
    return actor_start(&process->actor, &options, bond, site);
}

heddle_id heddle_spawn(void (*routine)(void *), void *argument) {
    return spawn(routine, argument, BOND_NONE, HEDDLE_CALLER);
}

heddle_id heddle_spawn_linked(void (*routine)(void *), void *argument) {
    return spawn(routine, argument, BOND_LINK, HEDDLE_CALLER);
}

heddle_id heddle_spawn_watched(void (*routine)(void *), void *argument) {
    return spawn(routine, argument, BOND_WATCH, HEDDLE_CALLER);
}
