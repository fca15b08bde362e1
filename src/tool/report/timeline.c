#include "tool/report/timeline.h"

#include "tool/base/names.h"

enum { MOST_EVENTS = 1 << 20 };

static const struct trace_event no_event;

// The acts of one step, each as a `cause`.
struct deeds {
    uint32_t own, last;
};

struct teller {
    struct timeline *timeline;
    const struct trace *trace;
    uint32_t end, next_aside, numbered;
    const struct trace_step **following; // for each event from `skipped`, its worker's next step
    struct deeds *deeds;                 // for each such event, and one to spare
    uint32_t *creations;                 // for each worker yet to act, the `cause` of its first act
    GHashTable *serials;                 // from a worker's name

    uint32_t running;               // the worker whose step is being told
    const struct trace_step *taken; // that step
    const struct trace_step *next;  // and the one after it, or NULL
    struct deeds *latest;
};

static bool is_step(const struct trace_event *event) {
    return choice_kind(event->choice) == CHOICE_WORKER;
}

static enum operation operation_of(const struct teller *teller, const struct trace_step *step) {
    return teller->timeline->operations[step->operation];
}

// Whether a test framework took the step for its own ends.
static bool is_bookkeeping(const struct trace *trace, const struct trace_step *step) {
    const GArray *frames = trace_stack(trace, step->stack);
    for (guint i = 0; *trace->failure.test && i < frames->len; i++) {
        const struct frame *frame = trace_frame(trace, g_array_index(frames, uint32_t, i));
        if (!frame->system || frame_is_test_framework(frame))
            return frame->system;
    }
    return false;
}

// Also returns, for each worker, its first step.
static const struct trace_step **find_following(struct teller *teller) {
    const struct trace *trace = teller->trace;
    const struct trace_step **next = g_new0(const struct trace_step *, trace->workers->len);
    for (guint i = 0; i < trace->workers->len; i++)
        if (!trace_worker(trace, i)->finished)
            next[i] = &trace_worker(trace, i)->pending;
    for (uint32_t i = trace->events->len; i-- > teller->timeline->skipped;) {
        const struct trace_event *event = trace_event(trace, i);
        if (!is_step(event))
            continue;
        if (i < teller->end)
            teller->following[i - teller->timeline->skipped] = next[event->worker];
        next[event->worker] = &event->step;
    }
    return next;
}

static struct act *add(struct teller *teller, enum act_kind kind, const struct trace_step *step,
                       const struct trace_event *event) {
    struct act act = {.kind = kind,
                      .operation = operation_of(teller, step),
                      .worker = teller->running,
                      .number = kind < ACT_ENDS ? ++teller->numbered : 0,
                      .step = step,
                      .event = event};
    GArray *acts = g_array_append_val(teller->timeline->acts, act);
    return timeline_act(teller->timeline, acts->len - 1);
}

static void link_cause(struct teller *teller, uint32_t cause) {
    uint32_t count = teller->timeline->acts->len;
    struct act *act = timeline_act(teller->timeline, count - 1);
    struct act *from = cause ? timeline_act(teller->timeline, cause - 1) : act;
    if (from->worker == act->worker)
        return;
    act->cause = cause;
    from->effect = from->effect ? from->effect : count;
}

// An act that others may have waited for.
static void add_deed(struct teller *teller, enum act_kind kind, enum operation operation,
                     const struct trace_step *step, const struct trace_event *event) {
    add(teller, kind, step, event)->operation = operation;
    uint32_t count = teller->latest->last = teller->timeline->acts->len;
    link_cause(teller, teller->creations[teller->running]);
    teller->creations[teller->running] = 0;
    const char *name = trace_object(teller->trace, step->object);
    void *child;
    if ((operation == OP_CREATE || operation == OP_SPAWN) &&
        g_hash_table_lookup_extended(teller->serials, name, NULL, &child))
        teller->creations[GPOINTER_TO_UINT(child)] = count;
}

static void tell_asides(struct teller *teller, uint32_t choices, bool wanted) {
    const struct trace *trace = teller->trace;
    for (; teller->next_aside < trace->asides->len &&
           trace_aside(trace, teller->next_aside)->after <= choices;
         teller->next_aside++) {
        const struct trace_event *event = &trace_aside(trace, teller->next_aside)->event;
        if (wanted)
            add(teller, ACT_STEP, &event->step, event)->worker = event->worker;
    }
}

// A resume follows a call that let others go on. If that call was no step, this is where it was.
static void tell_release(struct teller *teller) {
    const struct trace_step *next = teller->next, *taken = teller->taken;
    if (!next || operation_of(teller, next) != OP_RESUME || !next->object ||
        (taken->site == next->site && operation_of(teller, taken) != OP_RESUME))
        return;
    if (is_bookkeeping(teller->trace, next))
        return;
    bool creates =
        g_hash_table_contains(teller->serials, trace_object(teller->trace, next->object));
    add_deed(teller, ACT_STEP, creates ? OP_CREATE : OP_UNLOCK, next, &no_event);
}

static void tell_stop(struct teller *teller, bool is_preempted) {
    const struct trace_step *next = teller->next;
    if (!next)
        add_deed(teller, ACT_ENDS, OPERATION_COUNT, &no_event.step, &no_event);
    else if (is_preempted)
        add(teller, ACT_PREEMPTED, next, &no_event);
    else if (!operation_gives_way(operation_of(teller, next)) && next->operation &&
             operation_of(teller, next) != OP_WAKE && operation_of(teller, next) != OP_RESUME)
        add(teller, ACT_BLOCKED, next, &no_event);
}

static void tell_step(struct teller *teller, uint32_t index) {
    const struct trace_event *event = trace_event(teller->trace, index);
    uint32_t skipped = teller->timeline->skipped;
    tell_release(teller);
    if (event->worker != teller->running)
        tell_stop(teller, event->flags & EVENT_PREEMPTS);
    // An exit is a step both before and after its handlers run.
    bool exits_again = event->worker == teller->running &&
                       operation_of(teller, teller->taken) == OP_EXIT &&
                       operation_of(teller, &event->step) == OP_EXIT;
    teller->running = event->worker;
    teller->taken = &event->step;
    teller->next = teller->following[index - skipped];
    struct deeds *deeds = teller->latest = &teller->deeds[index - skipped];
    enum operation operation = operation_of(teller, &event->step);
    if (((operation == OP_START || operation == OP_RESUME) && !event->states) || exits_again ||
        is_bookkeeping(teller->trace, &event->step))
        return;
    add_deed(teller, ACT_STEP, operation, &event->step, event);
    deeds->own = teller->timeline->acts->len;
    if (event->cause <= skipped || event->cause > index)
        return;
    // A step may go on to unlock something or to end its worker, but it is the step that signals.
    const struct deeds *cause = &teller->deeds[event->cause - 1 - skipped];
    bool needs_own = operation == OP_WAKE || operation == OP_RECEIVE;
    link_cause(teller, needs_own && cause->own ? cause->own : cause->last);
}

static void tell_end(struct teller *teller) {
    const struct trace *trace = teller->trace;
    int32_t worker = trace->failure.events_after ? (int32_t)teller->running : trace->failure.worker;
    if (worker != NO_WORKER) {
        teller->running = worker;
        add(teller, ACT_FAILS, &no_event.step, &no_event);
        return;
    }
    tell_release(teller);
    if (!teller->next || trace_worker(trace, teller->running)->blocked)
        tell_stop(teller, false);
}

static void tell(struct teller *teller) {
    const struct trace *trace = teller->trace;
    uint32_t skipped = teller->timeline->skipped;
    g_autofree const struct trace_step **first_steps = find_following(teller);
    teller->running = skipped ? trace_event(trace, skipped - 1)->worker : 0;
    teller->next = first_steps[teller->running];
    teller->taken = skipped ? &trace_event(trace, skipped - 1)->step : &no_event.step;
    teller->latest = &teller->deeds[teller->end - skipped];
    for (uint32_t i = skipped; i < teller->end; i++) {
        const struct trace_event *event = trace_event(trace, i);
        tell_asides(teller, i, !skipped || i > skipped);
        enum choice_kind kind = choice_kind(event->choice);
        if (is_step(event))
            tell_step(teller, i);
        else if ((kind == CHOICE_DATA && !(event->flags & EVENT_HIDDEN)) ||
                 (kind == CHOICE_SPURIOUS && choice_value(event->choice)))
            add(teller, ACT_CHOICE, kind == CHOICE_DATA ? &no_event.step : teller->taken, event);
    }
    // The step in which a test fails goes on into the next test.
    tell_asides(teller, teller->end, !trace->failure.events_after);
    tell_end(teller);
}

struct timeline *timeline_new(const struct trace *trace) {
    uint32_t end = trace->events->len - MIN(trace->failure.events_after, trace->events->len);
    struct timeline *timeline = g_new(struct timeline, 1);
    *timeline = (struct timeline){
        .trace = trace,
        .acts = g_array_new(false, false, sizeof(struct act)),
        .skipped = CLAMP(trace->failure.first_event, end - MIN(end, MOST_EVENTS), end),
        .operations = g_new(enum operation, trace->operations->len),
    };
    for (guint i = 0; i < trace->operations->len; i++)
        timeline->operations[i] = names_find_operation(trace_operation(trace, i));
    if (!trace->workers->len)
        return timeline;
    size_t count = end - timeline->skipped;
    g_autofree const struct trace_step **following = g_new0(const struct trace_step *, count);
    g_autofree struct deeds *deeds = g_new0(struct deeds, count + 1);
    g_autofree uint32_t *creations = g_new0(uint32_t, trace->workers->len);
    g_autoptr(GHashTable) serials = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < trace->workers->len; i++)
        g_hash_table_insert(serials, (void *)trace_worker_name(trace, i), GUINT_TO_POINTER(i));
    tell(&(struct teller){.timeline = timeline,
                          .trace = trace,
                          .end = end,
                          .following = following,
                          .deeds = deeds,
                          .creations = creations,
                          .serials = serials});
    return timeline;
}

void timeline_free(struct timeline *timeline) {
    g_array_unref(timeline->acts);
    g_free(timeline->operations);
    g_free(timeline);
}

uint32_t timeline_stack(const struct timeline *timeline, const struct act *act) {
    return act->kind == ACT_FAILS ? timeline->trace->failure.stack
                                  : trace_step_stack(timeline->trace, act->step);
}

uint32_t timeline_place(const struct timeline *timeline, const struct act *act) {
    return act->kind == ACT_FAILS ? timeline->trace->failure.place
                                  : trace_step_place(timeline->trace, act->step);
}

const struct act *timeline_find_witness(const struct timeline *timeline,
                                        const struct trace_witness *witness) {
    const struct trace *trace = timeline->trace;
    const char *part = trace_object(trace, witness->step.object);
    uint32_t place = trace_step_place(trace, &witness->step);
    enum access access =
        operation_access(MIN(timeline->operations[witness->step.operation], OPERATION_COUNT - 1));
    for (guint i = timeline->acts->len; i--;) {
        const struct act *act = timeline_act(timeline, i);
        if (act->kind != ACT_STEP || (int32_t)act->worker != witness->worker ||
            !act->step->object || act->operation == OPERATION_COUNT ||
            operation_access(act->operation) != access)
            continue;
        const char *whole = trace_object(trace, act->step->object);
        if (g_str_has_prefix(part, whole) && !g_ascii_isalnum(part[strlen(whole)]) &&
            timeline_place(timeline, act) == place)
            return act;
    }
    return NULL;
}
