#include "library/actor/names.h"

#include <stdlib.h>
#include <string.h>

// Under test, only the pages that hold a name need resetting.
enum { BUCKETS = 1 << 12 };

static struct actor *buckets[BUCKETS];

static uint64_t hash_name(const char *name) {
    uint64_t hash = 0xcbf29ce484222325; // FNV-1a
    while (*name)
        hash = (hash ^ (unsigned char)*name++) * 0x100000001b3;
    return hash;
}

// A name is an object whether or not anybody has it. The top bit keeps it from being an address.
static const void *name_object(const char *name) {
    return (const void *)(uintptr_t)(hash_name(name) | UINT64_C(1) << 63);
}

static struct actor **find(const char *name) {
    struct actor **link = &buckets[hash_name(name) % BUCKETS];
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next_named;
    return link;
}

void names_release(struct actor *actor) {
    if (!actor->name)
        return;
    heddle_worker_touch(name_object(actor->name), HEDDLE_WRITE);
    *find(actor->name) = actor->next_named;
    free(actor->name);
    actor->name = NULL;
}

// Gives the reason for refusing, or NULL.
static const char *try_register(const char *name, heddle_id id, const void *site) {
    heddle_worker_enter("register", actor_object(id), HEDDLE_WRITE, site);
    heddle_worker_touch(name_object(name), HEDDLE_WRITE);
    struct actor *actor = id ? heddle_worker_attached(id) : NULL, **link = find(name);
    const char *refusal = !actor        ? "cannot register an actor that has ended"
                          : actor->name ? "cannot register an actor that has a name"
                          : *link       ? "cannot register a name that is taken"
                                        : NULL;
    if (!refusal) {
        size_t bytes = strlen(name) + 1;
        actor->name = memcpy(allocate(bytes), name, bytes);
        actor->next_named = NULL;
        *link = actor;
    }
    heddle_worker_leave();
    return refusal;
}

void heddle_register(const char *name, heddle_id actor) {
    const char *refusal = try_register(name, actor, HEDDLE_CALLER);
    if (refusal)
        actor_exit(refusal, HEDDLE_CALLER);
}

bool heddle_try_register(const char *name, heddle_id actor) {
    return !try_register(name, actor, HEDDLE_CALLER);
}

bool heddle_unregister(const char *name) {
    heddle_worker_enter("unregister", name_object(name), HEDDLE_WRITE, HEDDLE_CALLER);
    struct actor *actor = *find(name);
    if (actor) {
        heddle_worker_touch(actor_object(actor->id), HEDDLE_WRITE);
        names_release(actor);
    }
    heddle_worker_leave();
    return actor;
}

heddle_id heddle_whereis(const char *name) {
    heddle_worker_enter("whereis", name_object(name), HEDDLE_READ, HEDDLE_CALLER);
    const struct actor *actor = *find(name);
    heddle_id id = actor ? actor->id : 0;
    heddle_worker_leave();
    return id;
}
