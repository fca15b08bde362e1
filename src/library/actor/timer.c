// A timer is an actor that waits to be stopped, and sends its message when that wait times out.
#include "library/actor/actor.h"

#include <string.h>

struct timer {
    struct actor actor;
    heddle_id owner;
    uint64_t delay;
    bool is_periodic;
    struct heddle_message *message;
    const void *site;
};

static void await_stop(struct actor *actor) {
    static const struct heddle_pattern any;
    const struct timer *self = (struct timer *)actor;
    actor_idle(&any, self->delay, self->site);
}

static void resume(struct actor *actor, struct heddle_message *stop) {
    struct timer *self = (struct timer *)actor;
    if (stop) {
        heddle_message_free(stop);
        return;
    }
    struct heddle_message *message = self->message;
    self->message = NULL;
    if (self->is_periodic) {
        self->message = heddle_message_new(message->type, message->size);
        memcpy(heddle_payload(self->message), heddle_payload(message), message->size);
        await_stop(actor);
    }
    actor_send(self->owner, 0, message, self->site);
}

static void clear(struct actor *actor) {
    heddle_message_free(((struct timer *)actor)->message);
}

static heddle_id start(uint64_t delay, bool is_periodic, struct heddle_message *message,
                       const void *site) {
    static const struct actor_kind kind = {await_stop, resume, clear};
    struct timer *timer = allocate(sizeof *timer);
    *timer = (struct timer){{.kind = &kind}, heddle_self(), delay, is_periodic, message, site};
    struct heddle_worker_options options = {.name = "timer"};
    return actor_start(&timer->actor, &options, BOND_FOLLOW, site);
}

heddle_id heddle_timer_once(uint64_t delay, struct heddle_message *message) {
    return start(delay, false, message, HEDDLE_CALLER);
}

heddle_id heddle_timer_every(uint64_t period, struct heddle_message *message) {
    if (message->type->drop)
        fail_misuse("a periodic timer cannot copy a %s, which owns something", message->type->name);
    return start(period, true, message, HEDDLE_CALLER);
}

void heddle_timer_stop(heddle_id timer) {
    if (timer)
        actor_send(timer, 0, HEDDLE_NEW(HeddleHalt), HEDDLE_CALLER);
}
