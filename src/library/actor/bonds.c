// A section decides what an exit means for each peer. The messages that say so are sent after it.
#include "library/actor/bonds.h"

#include "library/actor/names.h"

#include <stdlib.h>

const struct heddle_type heddle_type_HeddleExit = {.name = "HeddleExit"};
const struct heddle_type heddle_type_HeddleDown = {.name = "HeddleDown"};

static const char NO_ACTOR[] = "no such actor";

// What the actor at one end of a bond is to the other.
enum role { ROLE_LINKED, ROLE_WATCHER, ROLE_FOLLOWER, ROLE_WATCHED };

// Each of the two actors has one end in its list.
struct bond_end {
    struct bond_end *next, **link, *twin;
    struct actor *actor;
    enum role role;
};

struct notice {
    heddle_id to;
    const struct heddle_type *type; // NULL if there is nothing to say
};

static void add_end(struct bond_end *end, struct bond_end *twin, struct actor *actor,
                    enum role role) {
    *end = (struct bond_end){actor->bonds, &actor->bonds, twin, actor, role};
    if (end->next)
        end->next->link = &end->next;
    actor->bonds = end;
    heddle_worker_touch(actor_object(actor->id), HEDDLE_WRITE);
}

void bonds_tie(struct actor *self, struct actor *other, enum bond_kind kind) {
    static const enum role roles[][2] = {[BOND_LINK] = {ROLE_LINKED, ROLE_LINKED},
                                         [BOND_WATCH] = {ROLE_WATCHER, ROLE_WATCHED},
                                         [BOND_FOLLOW] = {ROLE_WATCHED, ROLE_FOLLOWER}};
    struct bond_end *ends = allocate(2 * sizeof *ends);
    add_end(&ends[0], &ends[1], self, roles[kind][0]);
    add_end(&ends[1], &ends[0], other, roles[kind][1]);
}

static void remove_end(const struct bond_end *end) {
    *end->link = end->next;
    if (end->next)
        end->next->link = end->link;
}

// Bonds with different peers may go in any order, so this only reads the peer.
static void untie(struct bond_end *end) {
    heddle_worker_touch(actor_object(end->twin->actor->id), HEDDLE_READ);
    remove_end(end);
    remove_end(end->twin);
    free(end < end->twin ? end : end->twin);
}

// Both lists have the bond if either does, so the shorter one ends the search.
static struct bond_end *find(const struct actor *self, const struct actor *other, enum role role) {
    for (struct bond_end *own = self->bonds, *theirs = other->bonds; own && theirs;
         own = own->next, theirs = theirs->next) {
        if (own->twin->actor == other && own->role == role)
            return own;
        if (theirs->twin->actor == self && theirs->twin->role == role)
            return theirs->twin;
    }
    return NULL;
}

static _Noreturn void fail_unhandled(const char *reason) {
    fail_at(HEDDLE_FAILURE_CRASH, NULL, 0, "unhandled abnormal exit: %s", reason);
}

static struct notice doom(struct actor *target, const char *reason, bool is_excused) {
    heddle_worker_touch(actor_object(target->id), HEDDLE_WRITE);
    if (!target->kind)
        fail_unhandled(reason);
    if (target->doom)
        return (struct notice){0};
    target->doom = reason;
    target->is_excused = is_excused;
    return (struct notice){target->id, &actor_doom_type};
}

static struct notice signal_exit(struct actor *target, const char *reason, bool is_excused) {
    if (target->traps_exits)
        return (struct notice){target->id, HEDDLE_TYPE(HeddleExit)};
    return reason ? doom(target, reason, is_excused) : (struct notice){0};
}

static void deliver(struct notice notice, heddle_id subject, const char *reason, const void *site) {
    if (!notice.type)
        return;
    _Static_assert(sizeof(HeddleExit) == sizeof(HeddleDown), "one payload serves every notice");
    struct heddle_message *message = heddle_message_new(notice.type, sizeof(HeddleExit));
    *(HeddleExit *)heddle_payload(message) = (HeddleExit){subject, reason};
    message->sender = message->key = subject;
    heddle_worker_send(notice.to, message, site);
}

// What would become of an abnormal exit.
struct audience {
    size_t bond_count;
    bool hears;    // somebody is told, or already knows
    bool inherits; // a linked actor ends for the same reason
    bool is_fatal; // a linked thread would have to
};

static struct audience survey(const struct actor *self) {
    struct audience audience = {.hears = self->is_excused};
    for (const struct bond_end *end = self->bonds; end; end = end->next) {
        const struct actor *peer = end->twin->actor;
        enum role role = end->twin->role;
        bool dies = role == ROLE_LINKED && !peer->traps_exits;
        heddle_worker_touch(actor_object(peer->id), HEDDLE_READ);
        audience.bond_count++;
        audience.hears |= role == ROLE_WATCHER || (role == ROLE_LINKED && !dies);
        audience.inherits |= dies;
        audience.is_fatal |= dies && !peer->kind;
    }
    return audience;
}

static bool is_handled(struct audience audience) {
    return (audience.hears || audience.inherits) && !audience.is_fatal;
}

void bonds_check_exit(struct actor *self, const char *reason, const void *site) {
    heddle_worker_enter("exit abnormally", actor_object(self->id), HEDDLE_READ, site);
    if (!self->kind || !is_handled(survey(self)))
        fail_unhandled(reason);
    heddle_worker_leave();
}

static struct notice notice_for(const struct bond_end *peer, const char *reason, bool is_excused) {
    if (peer->role == ROLE_LINKED)
        return signal_exit(peer->actor, reason, is_excused);
    return (struct notice){peer->actor->id,
                           peer->role == ROLE_WATCHED ? NULL : HEDDLE_TYPE(HeddleDown)};
}

void bonds_part(struct actor *self) {
    heddle_worker_enter("end", actor_object(self->id), HEDDLE_WRITE, NULL);
    const char *reason = self->doom ? self->doom : self->reason;
    struct audience audience = survey(self);
    if (reason && !is_handled(audience))
        fail_unhandled(reason);
    size_t count = audience.bond_count;
    struct notice *notices = count ? allocate(count * sizeof *notices) : NULL;
    struct bond_end *next = self->bonds;
    for (size_t i = count; i-- > 0;) { // so that the oldest bond is told first
        struct bond_end *end = next;
        next = end->next;
        notices[i] = notice_for(end->twin, reason, audience.hears);
        untie(end);
    }
    names_release(self);
    heddle_worker_attach(0, NULL, NULL);
    heddle_worker_leave();
    for (size_t i = 0; i < count; i++)
        deliver(notices[i], self->id, reason, NULL);
    free(notices);
}

// Begins a section on another actor's life, and gives its record unless it has ended.
static struct actor *enter(const char *what, heddle_id id, const void *site) {
    heddle_worker_enter(what, actor_object(id), HEDDLE_WRITE, site);
    return id ? heddle_worker_attached(id) : NULL;
}

void heddle_link(heddle_id actor) {
    struct actor *self = actor_self(), *other = enter("link", actor, HEDDLE_CALLER);
    if (other && other != self && !find(self, other, ROLE_LINKED))
        bonds_tie(self, other, BOND_LINK);
    heddle_worker_leave();
    if (other)
        return;
    if (!self->traps_exits)
        actor_exit("linked to an actor that has ended", HEDDLE_CALLER);
    deliver((struct notice){self->id, HEDDLE_TYPE(HeddleExit)}, actor, NO_ACTOR, HEDDLE_CALLER);
}

void heddle_watch(heddle_id actor) {
    struct actor *self = actor_self(), *other = enter("watch", actor, HEDDLE_CALLER);
    if (other && other != self && !find(self, other, ROLE_WATCHER))
        bonds_tie(self, other, BOND_WATCH);
    heddle_worker_leave();
    if (!other)
        deliver((struct notice){self->id, HEDDLE_TYPE(HeddleDown)}, actor, NO_ACTOR, HEDDLE_CALLER);
}

static void release(const char *what, heddle_id actor, enum role role, const void *site) {
    struct actor *self = actor_self(), *other = enter(what, actor, site);
    struct bond_end *end = other ? find(self, other, role) : NULL;
    if (end)
        untie(end);
    heddle_worker_leave();
}

void heddle_unlink(heddle_id actor) {
    release("unlink", actor, ROLE_LINKED, HEDDLE_CALLER);
}

void heddle_unwatch(heddle_id actor) {
    release("unwatch", actor, ROLE_WATCHER, HEDDLE_CALLER);
}

void heddle_trap_exits(bool trap) {
    enter(trap ? "trap exits" : "stop trapping exits", heddle_self(), HEDDLE_CALLER);
    actor_self()->traps_exits = trap;
    heddle_worker_leave();
}

void heddle_send_exit(heddle_id actor, const char *reason) {
    struct actor *other = enter("signal exit", actor, HEDDLE_CALLER);
    struct notice notice = other ? signal_exit(other, reason, true) : (struct notice){0};
    heddle_worker_leave();
    deliver(notice, heddle_self(), reason, HEDDLE_CALLER);
}

void heddle_kill(heddle_id actor, const char *reason) {
    struct actor *other = enter("kill", actor, HEDDLE_CALLER);
    struct notice notice =
        other ? doom(other, reason ? reason : "killed", true) : (struct notice){0};
    heddle_worker_leave();
    deliver(notice, heddle_self(), reason, HEDDLE_CALLER);
}
