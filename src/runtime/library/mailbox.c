#include "runtime/library/mailbox.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/stall.h"
#include "runtime/engine/story.h"
#include "runtime/library/rest.h"
#include "runtime/library/rivalry.h"

// An inbox's portrait is a polynomial: the sum of each message's type, hashed, times BASE to the
// power of its place. So adding or removing one costs no more than finding it.
#define BASE UINT64_C(0x9e3779b97f4a7c15)
#define INVERSE_OF_BASE UINT64_C(0xf1de83e19937733d)
_Static_assert(BASE *INVERSE_OF_BASE == 1, "modulo 2^64");

// Each step sends one message at most.
static struct letter *letters, *vacant;
static size_t letters_used;

static void report_send(heddle_id receiver, const struct letter *letter) {
    if (UNLIKELY(footprint_listener))
        rivalry_of_send(receiver, letter);
    engine.portrait.faults += letter->message->is_fault;
    story_set_label(letter->type->name);
}

// The running step has taken `letter`, or none if that is NULL.
static void report_receive(const struct member *self, const struct heddle_pattern *pattern,
                           uint64_t timeout, const struct letter *letter) {
    if (UNLIKELY(footprint_listener))
        rivalry_of_receive(self->id, pattern, timeout != HEDDLE_FOREVER, letter);
    if (LIKELY(!plan.replay))
        return;
    story_set_object(letter ? WORKER_OBJECT + letter->sender : 0);
    story_set_label(letter ? letter->type->name : "nothing");
    if (letter)
        story_set_cause(letter->sent_at);
}

void mailbox_begin_run(void) {
    if (UNLIKELY(!letters))
        letters = layout_reserve(plan.model.max_steps * sizeof *letters);
    letters_used = 0;
    vacant = NULL;
}

void mailbox_open(struct member *member) {
    member->inbox_end = &member->inbox;
    member->inbox_weight = 1;
}

// Each send has a happens-before edge of its own.
static uintptr_t edge_of(const struct letter *letter) {
    return (uintptr_t)letter->message;
}

static uint64_t hash_of(const struct letter *letter) {
    return hash_mix(layout_stable((uintptr_t)letter->type));
}

static NOINLINE bool passes_guard(const struct heddle_pattern *pattern,
                                  const struct letter *letter) {
    member_mute();
    bool passes = letter->type->is_urgent || pattern->guard(letter->message, pattern->context);
    member_unmute();
    return passes;
}

INLINE bool fits(const struct heddle_pattern *pattern, const struct letter *letter) {
    return heddle_pattern_admits(pattern, letter->type, letter->key) &&
           (LIKELY(!pattern->guard) || passes_guard(pattern, letter));
}

static struct letter *new_letter(struct heddle_message *message) {
    struct letter *letter = vacant ? vacant : &letters[letters_used++];
    vacant = vacant ? vacant->next : NULL;
    *letter = (struct letter){.message = message,
                              .type = message->type,
                              .key = message->key,
                              .sent_at = engine.choice_count - 1,
                              .sender = engine.current->serial};
    return letter;
}

static struct heddle_message *open_letter(struct letter *letter) {
    letter->next = vacant;
    vacant = letter;
    return letter->message;
}

static void append(struct member *member, struct letter *letter) {
    *member->inbox_end = letter;
    member->inbox_end = &letter->next;
    struct worker *worker = member_worker(member);
    portrait_set_inbox(worker, worker->portrait.inbox + hash_of(letter) * member->inbox_weight);
    member->inbox_weight *= BASE;
}

static struct heddle_message *take(struct member *self, struct letter *letter) {
    uint64_t before = 0, weight = 1;
    struct letter **link = &self->inbox;
    for (; *link != letter; link = &(*link)->next, weight *= BASE)
        before += hash_of(*link) * weight;
    uint64_t after = engine.current->portrait.inbox - before - hash_of(letter) * weight;
    portrait_set_inbox(engine.current, before + after * INVERSE_OF_BASE);
    self->inbox_weight *= INVERSE_OF_BASE;
    *link = letter->next;
    if (!letter->next)
        self->inbox_end = link;
    order_acquire(edge_of(letter));
    return open_letter(letter);
}

// Whether a send comes before or after its receiver's end shows only in who drops the payload.
static void note_drop(heddle_id receiver, enum access access) {
    engine_touch(id_object(receiver, ID_DROP), access);
}

void mailbox_close(struct member *self) {
    note_drop(self->id, ACCESS_WRITE);
    while (self->inbox) {
        struct heddle_message *message = take(self, self->inbox);
        message->free_(message);
    }
}

EXPORT void heddle_worker_send(heddle_id to, struct heddle_message *message, const void *site) {
    struct member *self = member_stepping();
    self->outgoing = message;
    engine_step(OP_SEND, id_object(to, ID_INBOX), SITE(site));
    self->outgoing = NULL;
    struct member *receiver = member_find(to);
    struct letter *letter = new_letter(message);
    report_send(to, letter);
    if (UNLIKELY(letter->type->drop))
        note_drop(to, ACCESS_READ);
    if (UNLIKELY(!receiver)) {
        message->free_(open_letter(letter));
        return;
    }
    order_release(edge_of(letter));
    append(receiver, letter);
    if (receiver->is_waiting && receiver->pattern && fits(receiver->pattern, letter))
        rest_enable(receiver);
}

INLINE struct letter *first_fit(const struct member *self, const struct heddle_pattern *pattern) {
    struct letter *letter = self->inbox;
    while (letter && !fits(pattern, letter))
        letter = letter->next;
    return letter;
}

struct heddle_message *mailbox_receive(struct member *self, const struct heddle_pattern *pattern,
                                       uint64_t timeout, uintptr_t site) {
    uint64_t deadline = timeout && timeout != HEDDLE_FOREVER ? clock_after(timeout) : NEVER;
    struct letter *letter;
    do {
        letter = first_fit(self, pattern);
        if (UNLIKELY(self->polled_in_vain && !letter && !timeout))
            stall_suspect(OP_RECEIVE);
        self->pattern = pattern;
        engine_announce(OP_RECEIVE, id_object(self->id, ID_INBOX), site);
    } while (UNLIKELY(rest_wait(self, letter || !timeout, deadline) == WAKE_INTERRUPT));
    self->pattern = NULL;
    letter = letter ? letter : first_fit(self, pattern);
    self->polled_in_vain = !letter && !timeout;
    report_receive(self, pattern, timeout, letter);
    return letter ? take(self, letter) : NULL;
}

EXPORT struct heddle_message *heddle_worker_receive(const struct heddle_pattern *pattern,
                                                    uint64_t timeout, const void *site) {
    return mailbox_receive(member_stepping(), pattern, timeout, SITE(site));
}
