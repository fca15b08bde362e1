#include "runtime/library/section.h"

#include "runtime/engine/story.h"
#include "runtime/library/rest.h"

#include <string.h>

// The objects that the running section has touched. Its edges leave from its end.
static struct claim {
    uintptr_t object;
    enum heddle_access access;
} * touches;
static size_t touch_count;

static struct seats pausers;
static uint32_t pausers_width; // the words that the run has used

enum { MAX_TOUCHES = 1 << 24 };

void section_begin_run(void) {
    if (UNLIKELY(!touches))
        touches = layout_reserve(MAX_TOUCHES * sizeof *touches);
    touch_count = 0;
    memset(pausers.words, 0, pausers_width * sizeof *pausers.words);
    pausers_width = 0;
}

static bool holds(const struct member *member) {
    member_mute();
    bool is_ready = member->is_ready(member->context);
    member_unmute();
    return is_ready;
}

static void finish_write(uintptr_t object) {
    order_release(object);
    FOR_EACH_SEAT (seat, &pausers) {
        if (workers[seat].step.object != object || !members[seat].is_waiting)
            continue;
        if (holds(&members[seat]))
            rest_enable(&members[seat]);
        else
            rest_disable(&members[seat]);
    }
}

void section_publish(uintptr_t object) {
    section_declare(object, HEDDLE_WRITE);
    finish_write(object);
}

static void update_pin(const struct member *self) {
    engine_pin(self->sections || self->no_switches);
}

EXPORT void heddle_worker_hold(void) {
    struct member *self = member_self();
    self->sections++;
    update_pin(self);
}

static struct member *member_in_section(void) {
    struct member *self = member_self();
    if (UNLIKELY(!self->sections))
        run_fail(FAILURE_MISUSE, HEDDLE_MISUSE_LEAVE);
    return self;
}

EXPORT void heddle_worker_touch(const void *object, enum heddle_access access) {
    member_in_section();
    section_declare((uintptr_t)object, access);
    if (UNLIKELY(touch_count == MAX_TOUCHES))
        run_fail(FAILURE_MISUSE, "a section can touch at most %d objects", MAX_TOUCHES);
    touches[touch_count++] = (struct claim){(uintptr_t)object, access};
}

EXPORT void heddle_worker_leave(void) {
    struct member *self = member_in_section();
    if (--self->sections)
        return;
    for (const struct claim *touch = touches; touch < touches + touch_count; touch++) {
        if (touch->access == HEDDLE_WRITE)
            finish_write(touch->object);
        else
            order_release(readers_of(touch->object));
    }
    touch_count = 0;
    update_pin(self);
}

static void begin(const char *what, const void *object, enum heddle_access access) {
    story_set_label(what);
    heddle_worker_hold();
    heddle_worker_touch(object, access);
}

EXPORT void heddle_worker_enter(const char *what, const void *object, enum heddle_access access,
                                const void *site) {
    member_stepping()->what = what;
    engine_step(access == HEDDLE_WRITE ? OP_UPDATE : OP_INSPECT, (uintptr_t)object, SITE(site));
    begin(what, object, access);
}

EXPORT void heddle_worker_pause(const char *what, const void *object, enum heddle_access access,
                                bool (*is_ready)(void *), void *context, const void *site) {
    struct member *self = member_stepping();
    self->what = what;
    self->is_ready = is_ready;
    self->context = context;
    seats_add(&pausers, self - members);
    pausers_width = seats_width;
    do
        engine_announce(access == HEDDLE_WRITE ? OP_CLAIM : OP_AWAIT, (uintptr_t)object,
                        SITE(site));
    while (rest_wait(self, holds(self), NEVER) != WAKE_READY);
    seats_remove(&pausers, self - members);
    begin(what, object, access);
}

EXPORT void heddle_worker_let_go(const void *object, bool is_last) {
    if (is_last)
        order_acquire((uintptr_t)object);
    else
        order_release((uintptr_t)object);
}

EXPORT bool heddle_no_switch_begin(void) {
    struct member *self = member_self();
    engine_step(OP_NO_SWITCH, 0, CALLER);
    self->no_switches++;
    update_pin(self);
    return true;
}

EXPORT void heddle_no_switch_end(void) {
    struct member *self = member_self();
    self->no_switches -= self->no_switches > 0;
    update_pin(self);
}
