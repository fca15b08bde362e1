// The life of a member, and its id.
#include "runtime/library/member.h"

#include "runtime/engine/story.h"
#include "runtime/library/epilogue.h"
#include "runtime/library/liveness.h"
#include "runtime/library/mailbox.h"
#include "runtime/library/rest.h"
#include "runtime/library/section.h"
#include "runtime/posix/process/exit.h"

#include <string.h>

enum { BUCKETS = 256 };

struct member members[MAX_SEATS];

static struct member *buckets[BUCKETS];

struct member *member_find(heddle_id id) {
    struct member *member = buckets[id % BUCKETS];
    while (member && member->id != id)
        member = member->next_in_bucket;
    return member;
}

static void complete(struct member *self) {
    if (self->finish)
        self->finish(self->record);
    if (self->is_complete)
        return;
    self->is_complete = true;
    struct member **link = &buckets[self->id % BUCKETS];
    while (*link != self)
        link = &(*link)->next_in_bucket;
    *link = self->next_in_bucket;
    portrait_set_state(engine.current, 0);
    mailbox_close(self);
}

static void at_end(void) {
    struct member *self = member_stepping();
    complete(self);
    if (self->is_created)
        rest_remove_worker();
}

static void before_exit(uintptr_t site) {
    if (engine.current == workers)
        rest_await_end(site);
    liveness_check_end();
}

static struct member *enrol(struct worker *worker) {
    struct member *member = &members[worker_seat(worker)];
    heddle_id id = id_of_name(worker->name);
    *member = (struct member){.id = id, .next_in_bucket = buckets[id % BUCKETS]};
    buckets[id % BUCKETS] = member;
    mailbox_open(member);
    thread_of(worker)->at_end = at_end;
    return member;
}

static void begin_run(void) {
    engine_commence();
    engine_leave_solitude();
    exit_prelude = before_exit;
    story_epilogue = epilogue_write;
    memset(buckets, 0, sizeof buckets);
    mailbox_begin_run();
    rest_begin_run();
    section_begin_run();
    liveness_begin_run();
}

struct member *member_adopt(void) {
    if (!exit_prelude)
        begin_run();
    return enrol(engine.current);
}

EXPORT heddle_id heddle_worker_self(void) {
    return member_self()->id;
}

// A worker is nearly always started in the step that creates it, and then need not wait.
static bool is_started(void *member) {
    return ((const struct member *)member)->is_started;
}

static uintptr_t start_object(heddle_id id) {
    return id_object(id, ID_START);
}

static void *serve(void *member) {
    struct member *self = member;
    if (UNLIKELY(!self->is_started)) {
        heddle_worker_pause("wait to be started", (void *)start_object(self->id), HEDDLE_READ,
                            is_started, self, (void *)engine.current->step.site);
        heddle_worker_leave();
    }
    section_declare(start_object(self->id), HEDDLE_READ);
    self->routine(self->argument);
    for (void (*next)(void *, struct heddle_message *); (next = self->idle.next);) {
        self->idle.next = NULL;
        self->is_idle = true;
        struct heddle_message *message =
            mailbox_receive(self, self->idle.pattern, self->idle.timeout, self->idle.site);
        self->is_idle = false;
        next(self->argument, message);
    }
    return NULL;
}

// The step has no object, as workers' names and ids do not depend on who creates first.
EXPORT heddle_id heddle_worker_create(void (*routine)(void *), void *argument,
                                      const struct heddle_worker_options *options,
                                      const void *site) {
    static const struct heddle_worker_options defaults;
    options = options ? options : &defaults;
    member_stepping();
    engine_step(OP_SPAWN, 0, SITE(site));
    uintptr_t code = options->code ? (uintptr_t)options->code : (uintptr_t)routine;
    struct worker *worker = thread_spawn(serve, code, options->continues);
    if (UNLIKELY(!worker))
        run_fail(FAILURE_MISUSE, "a test can have at most %d workers at once, and %d in all",
                 MAX_SEATS, MAX_WORKERS);
    struct member *member = thread_of(worker)->value = enrol(worker);
    member->is_created = true;
    member->routine = routine;
    member->argument = argument;
    rest_add_worker();
    if (UNLIKELY(plan.replay)) {
        story_set_object(worker_object(worker));
        story_title_worker(worker, options->name);
    }
    return member->id;
}

EXPORT void heddle_worker_start(heddle_id id) {
    member_self();
    struct member *member = member_find(id);
    if (UNLIKELY(!member || !member->is_created || member->is_started))
        run_fail(FAILURE_MISUSE, HEDDLE_MISUSE_START);
    member->is_started = true;
    section_publish(start_object(id));
}

EXPORT void heddle_worker_complete(void) {
    complete(member_stepping());
}

EXPORT void heddle_worker_idle(const struct heddle_pattern *pattern, uint64_t timeout,
                               void (*next)(void *, struct heddle_message *), const void *site) {
    struct member *self = member_self();
    if (UNLIKELY(!self->is_created))
        run_fail(FAILURE_MISUSE, HEDDLE_MISUSE_IDLE);
    self->idle.next = next;
    self->idle.pattern = pattern;
    self->idle.timeout = timeout;
    self->idle.site = SITE(site);
}

EXPORT void heddle_worker_attach(heddle_id id, void *record, void (*finish)(void *)) {
    struct member *member = id ? member_find(id) : member_self();
    member->record = record;
    member->finish = finish;
}

EXPORT void *heddle_worker_attached(heddle_id id) {
    const struct member *member = id ? member_find(id) : member_self();
    return member ? member->record : NULL;
}
