#include "library/actor/actor.h"

#include "library/actor/bonds.h"
#include "library/actor/escape.h"

#include <stdlib.h>

const struct heddle_type heddle_type_HeddleHalt = {.name = "HeddleHalt"};
const struct heddle_type actor_doom_type = {.name = "exit signal", .is_urgent = true};

static void finish(void *record) {
    struct actor *self = record;
    if (self->kind && self->kind->clear)
        self->kind->clear(self);
    bonds_part(self);
    free(self);
}

struct actor *actor_self(void) {
    struct actor *self = heddle_worker_attached(0);
    if (self)
        return self;
    self = allocate(sizeof *self);
    *self = (struct actor){.id = heddle_worker_self()};
    heddle_worker_attach(0, self, finish);
    return self;
}

heddle_id heddle_self(void) {
    return actor_self()->id;
}

// Calls `resume`, or else `begin`, in such a way that actor_exit can end the call.
static void take_turn(struct actor *self, struct heddle_message *message, bool is_first) {
    struct escape escape;
    self->escape = &escape;
    if (ESCAPE_PREPARE(&escape) == 0) {
        if (is_first)
            self->kind->begin(self);
        else
            self->kind->resume(self, message);
    }
    self->escape = NULL;
}

static void begin(void *record) {
    take_turn(record, NULL, true);
}

static bool is_doom(struct heddle_message *message) {
    if (!message || message->type != &actor_doom_type)
        return false;
    heddle_message_free(message);
    return true;
}

static void resume(void *record, struct heddle_message *message) {
    if (!is_doom(message))
        take_turn(record, message, false);
}

heddle_id actor_start(struct actor *actor, const struct heddle_worker_options *options,
                      enum bond_kind bond, const void *site) {
    heddle_id id = actor->id = heddle_worker_create(begin, actor, options, site);
    heddle_worker_attach(id, actor, finish);
    if (bond != BOND_NONE) {
        heddle_worker_hold();
        bonds_tie(actor_self(), actor, bond);
        heddle_worker_leave();
    }
    heddle_worker_start(id);
    return id;
}

void actor_idle(const struct heddle_pattern *pattern, uint64_t timeout, const void *site) {
    heddle_worker_idle(pattern, timeout, resume, site);
}

void actor_exit(const char *reason, const void *site) {
    struct actor *self = actor_self();
    if (reason)
        bonds_check_exit(self, reason, site);
    if (!self->escape)
        fail_misuse("only a process or a state machine can exit, and only once");
    self->reason = reason;
    escape_take(self->escape);
}

void heddle_exit(const char *reason) {
    actor_exit(reason, HEDDLE_CALLER);
}

void actor_send(heddle_id to, uint64_t key, struct heddle_message *message, const void *site) {
    if (!to) {
        heddle_message_free(message);
        actor_exit("sent a message to nobody (id 0)", site);
    }
    message->sender = actor_self()->id;
    message->key = key ? key : message->sender;
    heddle_worker_send(to, message, site);
}

void heddle_send(heddle_id actor, struct heddle_message *message) {
    actor_send(actor, 0, message, HEDDLE_CALLER);
}

void heddle_send_keyed(heddle_id actor, uint64_t key, struct heddle_message *message) {
    actor_send(actor, key, message, HEDDLE_CALLER);
}

void heddle_send_fault(heddle_id actor, struct heddle_message *message) {
    message->is_fault = true;
    actor_send(actor, 0, message, HEDDLE_CALLER);
}

// Keys owe nothing to the schedule. An odd multiplier keeps one actor's keys distinct, and scatters
// them far from any other's.
uint64_t heddle_new_key(void) {
    struct actor *self = actor_self();
    return self->id + ++self->keys * 0x9e3779b97f4a7c15;
}

static struct heddle_message *receive(const struct heddle_pattern *pattern, uint64_t timeout,
                                      const void *site) {
    struct heddle_message *message = heddle_worker_receive(pattern, timeout, site);
    if (is_doom(message))
        actor_exit(actor_self()->doom, site);
    return message;
}

struct heddle_message *heddle_receive(const struct heddle_pattern *pattern, uint64_t timeout) {
    static const struct heddle_pattern any;
    return receive(pattern ? pattern : &any, timeout, HEDDLE_CALLER);
}

struct heddle_message *heddle_receive_one(const struct heddle_type *type, uint64_t key) {
    struct heddle_pattern pattern = {.types = &type, .type_count = 1, .key = key};
    return receive(&pattern, HEDDLE_FOREVER, HEDDLE_CALLER);
}
