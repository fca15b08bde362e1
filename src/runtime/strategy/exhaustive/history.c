#include "runtime/strategy/exhaustive/history.h"

#include "runtime/engine/clock.h"
#include "runtime/strategy/exhaustive/lessons.h"

enum {
    MAX_RANGE_BYTES = 64, // a larger touch conflicts with everything
    MAX_DEED_MARKS = 64,  // and so does a step with more marks
    MAX_SITE_LESSONS = 8, // or a site about which there is more to learn
    NAME_SLOTS = 4 * MAX_RECORDED,
};

static const struct touch everything = {.access = ACCESS_ALL};

struct history history;

static uint16_t latest_deeds[MAX_RECORDED];
static uint16_t seats_by_name[NAME_SLOTS]; // only a hint

static struct deed *latest(void) {
    return &history.deeds[history.end - 1];
}

static bool covers(const struct touch *outer, const struct touch *inner) {
    return outer->object == inner->object && outer->size == inner->size &&
           outer->access >= inner->access;
}

static bool deed_covers(const struct deed *deed, const struct touch *touch) {
    for (uint32_t i = deed->first_mark; i < deed->end_mark; i++)
        if (covers(&history.marks[i].touch, touch))
            return true;
    return false;
}

INLINE void append(struct deed *deed, struct touch touch) {
    history.marks[history.mark_count] = (struct mark){touch, .deed = deed - history.deeds};
    deed->end_mark = ++history.mark_count;
}

void history_touch(struct touch touch) {
    struct deed *deed = latest();
    if (deed->flags & DEED_SWEEPS || touch.access == ACCESS_NONE)
        return;
    if (touch.access == ACCESS_ALL || touch.size > MAX_RANGE_BYTES ||
        deed->end_mark - deed->first_mark >= MAX_DEED_MARKS) {
        deed->flags |= DEED_SWEEPS;
        deed->first_extra = deed->end_mark;
        append(deed, everything);
        return;
    }
    for (uintptr_t end = touch.object + touch.size; touch.object < end;
         touch.object += touch.size) {
        touch.size = lesser(end, align_down(touch.object, WORD_BYTES) + WORD_BYTES) - touch.object;
        if (!deed_covers(deed, &touch))
            append(deed, touch);
    }
}

// Which sends and receives conflict is for their front end to say, with touches of its own.
INLINE void touch_announced(const struct step *step) {
    struct touch touch = step_touch(step);
    if (step->operation == OP_EXIT) {
        latest()->flags |= DEED_EXITS;
        return;
    }
    if (step->operation == OP_SEND || step->operation == OP_RECEIVE)
        touch.access = ACCESS_READ;
    if (touch.access != ACCESS_NONE)
        history_touch(touch);
    if (step->other)
        history_touch((struct touch){step->other, 1, ACCESS_WRITE});
}

static uint64_t footprint_key(const struct deed *deed) {
    return lesson_key(SUBJECT_FOOTPRINT, deed->site ^ (uint64_t)deed->name << 32);
}

static NOINLINE void touch_unannounced(struct deed *deed) {
    if (seats_has(&engine_sets.timed, deed->seat)) {
        deed->flags |= DEED_TIMED;
        history_touch((struct touch){CLOCK_OBJECT, 1, ACCESS_WRITE});
    }
    if (seats_has(&engine_sets.interrupted, deed->seat))
        history_touch(everything);
    uint64_t key = footprint_key(deed);
    for (const struct lesson *lesson = NULL; (lesson = lessons_next(key, lesson));)
        history_touch(lesson->touch);
}

INLINE struct deed *record(const struct worker *worker, uint32_t check) {
    uint32_t seat = worker_seat(worker), name = history_name(worker), marks = history.mark_count;
    struct deed *deed = &history.deeds[history.end++];
    *deed = (struct deed){.site = worker->step.site,
                          .name = name,
                          .check = history_check(check, name, worker->step.operation),
                          .choice_index = engine.choice_count,
                          .first_mark = marks,
                          .first_extra = marks,
                          .end_mark = marks,
                          .worker = worker->serial,
                          .seat = seat,
                          .previous = latest_deeds[worker->serial],
                          .operation = worker->step.operation};
    touch_announced(&worker->step);
    if (LIKELY(!(deed->flags & DEED_SWEEPS)))
        deed->first_extra = deed->end_mark;
    if (UNLIKELY(lessons_cover(SUBJECT_FOOTPRINT) || seats_has(&engine_sets.timed, seat) ||
                 seats_has(&engine_sets.interrupted, seat)))
        touch_unannounced(deed);
    return deed;
}

struct deed *history_add(const struct worker *worker, const struct seats *enabled) {
    struct deed *deed = record(worker, latest()->check);
    deed->enabled = enabled->words[0];
    latest_deeds[worker->serial] = history.count = history.end;
    return deed;
}

void history_extend(void) {
    touch_announced(&engine.current->step);
    if (engine.current->step.operation == OP_EXIT)
        history_touch(everything);
}

static void on_touch(uintptr_t object, enum access access) {
    history_touch((struct touch){object, 1, access});
}

static void on_only_read(void) {
    struct deed *deed = latest();
    if (deed->flags & (DEED_VARIANT | DEED_SWEEPS) || deed->site != engine.current->step.site ||
        seats_has(&engine_sets.pinned, deed->seat) || deed->end_mark != deed->first_extra)
        return;
    deed->flags |= DEED_ONLY_READ;
    for (uint32_t i = deed->first_mark; i < deed->first_extra; i++)
        history.marks[i].touch.access = ACCESS_READ;
}

static void on_release(uintptr_t object) {
    const struct deed *deed = latest();
    if (seats_has(&engine_sets.pinned, deed->seat))
        return;
    for (uint32_t i = deed->first_mark; i < deed->first_extra; i++)
        history.marks[i].releases |= history.marks[i].touch.object == object;
}

static void on_follow(uint64_t choice_index) {
    uint32_t low = 0, high = history.count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(history.deeds[middle].choice_index <= choice_index ? &low : &high) = middle;
    }
    struct deed *deed = latest();
    if (deed->operation == OP_RECEIVE && !deed->cause)
        deed->cause = low + 1;
    else // it is part of a longer step, in which nothing else could take that send's place
        history_touch(everything);
}

static uint64_t on_recall(uint64_t what) {
    uint64_t key = lesson_key(SUBJECT_FRONT_END, what), bits = 0;
    for (const struct lesson *lesson = NULL; (lesson = lessons_next(key, lesson));)
        bits |= lesson->touch.object;
    return bits;
}

static void on_learn(uint64_t what, uint64_t bits) {
    if (bits & ~on_recall(what))
        lessons_learn(lesson_key(SUBJECT_FRONT_END, what), (struct touch){.object = bits});
}

void history_begin(void) {
    static const struct footprint_listener listener = {on_touch,  on_only_read, on_release,
                                                       on_follow, on_recall,    on_learn};
    footprint_listener = &listener;
    history.count = history.end = history.workers = latest_deeds[0] = 1;
    history.mark_count = 0;
    history.deeds[0] = (struct deed){.flags = DEED_FORCED};
}

bool history_is_full(void) {
    return history.count == HORIZON || history.mark_count > MAX_MARKS / 4;
}

void history_add_worker(const struct worker *worker) {
    latest_deeds[worker->serial] = history.count;
    seats_by_name[history_name(worker) % NAME_SLOTS] = worker_seat(worker);
    history.workers = worker->serial + 1;
}

uint32_t history_find_seat(uint32_t name) {
    uint32_t hint = seats_by_name[name % NAME_SLOTS];
    if (LIKELY(history_name(&workers[hint]) == name && seats_has(&engine_sets.live, hint)))
        return hint;
    FOR_EACH_SEAT (seat, &engine_sets.live)
        if (history_name(&workers[seat]) == name)
            return seat;
    return NO_SEAT;
}

void history_close(const struct seats *pending) {
    footprint_listener = NULL;
    FOR_EACH_SEAT (seat, pending)
        if (workers[seat].serial < history.workers)
            record(&workers[seat], history.deeds[history.count - 1].check);
}

void history_distrust(const struct deed *deed) {
    lessons_learn(footprint_key(deed), everything);
}

static void learn(const struct deed *deed, struct touch touch) {
    uint32_t count = 0;
    uint64_t key = footprint_key(deed);
    for (const struct lesson *lesson = NULL; (lesson = lessons_next(key, lesson));)
        count++;
    lessons_learn(key, count < MAX_SITE_LESSONS ? touch : everything);
}

void history_verify(const struct deed *deed, const struct touch *assumed, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!deed_covers(deed, &assumed[i]))
            learn(deed, assumed[i]);
    for (uint32_t extra = deed->first_extra; extra < deed->end_mark; extra++) {
        size_t i = 0;
        while (i < count && !covers(&assumed[i], &history.marks[extra].touch))
            i++;
        if (i == count)
            learn(deed, history.marks[extra].touch);
    }
}

bool history_conflict(const struct deed *a, const struct deed *b) {
    if ((a->flags | b->flags) & DEED_SWEEPS)
        return true;
    if ((a->flags | b->flags) & DEED_EXITS)
        return !deed_is_local(a) && !deed_is_local(b);
    for (uint32_t i = a->first_mark; i < a->end_mark; i++)
        for (uint32_t j = b->first_mark; j < b->end_mark; j++)
            if (touch_conflicts(&history.marks[i].touch, &history.marks[j].touch))
                return true;
    return false;
}
