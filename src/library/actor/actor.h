// The core of an actor: the record that gives a worker a name, bonds and a way to exit.
#pragma once

#include "library/base.h"

#include <heddle/actor.h>

struct actor;

struct actor_kind {
    void (*begin)(struct actor *self);
    void (*resume)(struct actor *self, struct heddle_message *message); // after actor_idle
    void (*clear)(struct actor *self); // frees what it owns as it ends; may be NULL
};

// The first member of a larger record, which each kind defines.
struct actor {
    heddle_id id;
    const struct actor_kind *kind; // NULL for a thread or a task, which cannot be made to exit
    struct escape *escape;         // while it runs
    uint64_t keys;                 // how many it has made
    const char *reason;            // for which it is ending

    // Others use these, in sections that touch actor_object.
    struct bond_end *bonds;
    char *name;
    struct actor *next_named;
    const char *doom; // the reason of an exit signal that it did not trap
    bool traps_exits;
    bool is_excused; // somebody knows of its doom, so that is no failure
};

// How a new actor is bound to its creator.
enum bond_kind {
    BOND_NONE,
    BOND_LINK,
    BOND_WATCH,  // the creator watches it
    BOND_FOLLOW, // it watches the creator, but does not handle an abnormal exit
};

// Fits every pattern, and ends the actor that receives it.
extern const struct heddle_type actor_doom_type;

// What stands for an actor's life in a section, also after it has ended.
static inline const void *actor_object(heddle_id id) {
    return (const void *)(uintptr_t)id;
}

struct actor *actor_self(void);

// Starts an actor, and takes over its record, which is from `allocate` and has only `kind` set.
heddle_id actor_start(struct actor *actor, const struct heddle_worker_options *options,
                      enum bond_kind bond, const void *site);

// An actor ends when `begin` or `resume` returns, unless that has called this.
void actor_idle(const struct heddle_pattern *pattern, uint64_t timeout, const void *site);

// A `key` of 0 stands for the sender.
void actor_send(heddle_id to, uint64_t key, struct heddle_message *message, const void *site);

_Noreturn void actor_exit(const char *reason, const void *site);
