// A worker as libheddle sees it. The files here serve <heddle/worker.h> and library/service.h in
// place of library/native/.
//
// None of this is in the snapshot. It is set up afresh when a run first uses the library, and a
// member when its worker first does.
#pragma once

#include "library/service.h"
#include "runtime/posix/thread/thread.h"

// A message in an inbox.
struct letter {
    struct letter *next;
    struct heddle_message *message;
    const struct heddle_type *type; // with `key`, its label
    uint64_t key;
    uint64_t sent_at; // the place of its send in the choice log
    uint32_t sender;  // a serial number
};

struct member {
    heddle_id id; // the same in every run
    struct member *next_in_bucket;
    bool is_created; // and not a thread of the program's own
    bool is_started, is_complete;
    bool is_waiting;                // in rest_wait
    bool is_resting;                // it is created, and blocked here with no deadline
    bool is_idle;                   // its receive is from heddle_worker_idle
    bool polled_in_vain;            // in its last receive, so that it may be spinning
    uint32_t sections, no_switches; // how deep in each it is

    struct letter *inbox, **inbox_end;
    uint64_t inbox_weight; // for the portrait: see mailbox.c

    // What it has announced, by the step's operation.
    const struct heddle_message *outgoing; // OP_SEND
    const struct heddle_pattern *pattern;  // OP_RECEIVE; NULL at any other time
    const char *what;                      // a step that begins a section
    predicate *is_ready;                   // OP_AWAIT and OP_CLAIM
    void *context;

    void (*routine)(void *);
    void *argument;
    struct {
        void (*next)(void *, struct heddle_message *);
        const struct heddle_pattern *pattern;
        uint64_t timeout;
        uintptr_t site;
    } idle;

    void *record; // see heddle_worker_attach
    void (*finish)(void *record);
    const char *state;
    uint64_t *share; // see heddle_worker_observe_for
};

extern HIDDEN struct member members[MAX_SEATS];

// The site that a caller gave, or else its own.
#define SITE(given) ((given) ? (uintptr_t)(given) : CALLER)

INLINE struct worker *member_worker(const struct member *member) {
    return &workers[member - members];
}

INLINE bool member_exists(const struct worker *worker) {
    return thread_of(worker)->at_end;
}

struct member *member_adopt(void);

INLINE struct member *member_self(void) {
    return LIKELY(member_exists(engine.current)) ? &members[worker_seat(engine.current)]
                                                 : member_adopt();
}

// The running member, which is about to take a step.
INLINE struct member *member_stepping(void) {
    struct member *self = member_self();
    if (UNLIKELY(self->sections))
        run_fail(FAILURE_MISUSE, HEDDLE_MISUSE_SECTION);
    return self;
}

// NULL if it is complete.
struct member *member_find(heddle_id id);

INLINE void portrait_set_inbox(struct worker *worker, uint64_t hash) {
    portrait_set(&engine.portrait.inboxes, &worker->portrait.inbox, hash, worker->name);
}

INLINE void portrait_set_state(struct worker *worker, uint64_t state) {
    portrait_set(&engine.portrait.states, &worker->portrait.state, state, worker->name);
}

// Bracket the program's guards and predicates, which are no part of any step.
INLINE void member_mute(void) {
    engine.muted = true;
    engine_attend_soon();
}

INLINE void member_unmute(void) {
    engine.muted = false;
    engine_plan_attention();
}
