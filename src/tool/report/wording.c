#include "tool/report/wording.h"

#include "tool/base/text.h"

#include <errno.h>
#include <inttypes.h>

// For operations whose names do not read well with an object after them.
static const char *const verbs[OPERATION_COUNT + 1] = {
    [OP_CREATE] = "create",
    [OP_UNLOCK] = "unlock",
    [OP_WAIT] = "wait on",
    [OP_WAKE] = "wake from",
    [OP_MODIFY] = "update",
    [OP_CLOCK] = "read the clock",
    [OP_FD_READ] = "read",
    [OP_FD_WRITE] = "write",
    [OP_FD_CONTROL] = "control",
    [OP_SPIN] = "spin, with no call",
    [OP_CHANGE] = "",
    [OP_KILL] = "send",
};

static const char *const waits[OPERATION_COUNT + 1] = {
    [OP_LOCK] = "waits to lock",           [OP_SPIN_LOCK] = "waits to lock",
    [OP_READ_LOCK] = "waits to read-lock", [OP_WRITE_LOCK] = "waits to write-lock",
    [OP_JOIN] = "waits to join",           [OP_WAKE] = "waits on",
    [OP_SEM_WAIT] = "waits for a post to", [OP_FD_READ] = "waits to read",
    [OP_FD_WRITE] = "waits to write",      [OP_POLL] = "waits in poll on",
};

static char *step_text(const struct trace *trace, enum operation operation,
                       const struct trace_step *step) {
    const char *verb = verbs[operation];
    if (!verb || step->label)
        return trace_step_text(trace, step);
    return g_strconcat(verb, *verb && step->object ? " " : "", trace_object(trace, step->object),
                       NULL);
}

static void append_value(GString *text, const struct trace *trace, const struct trace_event *event,
                         const char *lead, uint64_t value) {
    g_string_append(text, lead);
    if (event->flags & EVENT_VALUES_ARE_LABELS)
        g_string_append(text, trace_label(trace, value));
    else
        g_string_append_printf(text, "%" PRId64, (int64_t)value);
}

static void append_woken(GString *text, const struct timeline *timeline, const struct act *act) {
    uint64_t count = act->event->value;
    const struct act *effect = act->effect ? timeline_act(timeline, act->effect - 1) : NULL;
    if (!count)
        g_string_append(text, ": wakes nobody");
    else if (count == 1 && effect && effect->step->object == act->step->object)
        g_string_append_printf(text, ": wakes %s",
                               trace_worker_name(timeline->trace, effect->worker));
    else
        g_string_append_printf(text, ": wakes %s waiter%s", text_count(count), text_plural(count));
}

static void append_transfer(GString *text, int64_t result) {
    const char *error = result < 0 && result > -4096 ? strerrorname_np((int)-result) : NULL;
    if (error)
        g_string_append_printf(text, ": %s", error);
    else
        g_string_append_printf(text, ": %s byte%s", text_count(result), text_plural(result));
}

static void append_result(GString *text, const struct timeline *timeline, const struct act *act) {
    const struct trace_event *event = act->event;
    bool has_before = event->flags & EVENT_HAS_BEFORE && !(event->flags & EVENT_ONLY_READ);
    switch (act->operation) {
    case OP_SIGNAL:
    case OP_BROADCAST:
    case OP_FUTEX_WAKE:
        append_woken(text, timeline, act);
        break;
    case OP_TRY_LOCK:
    case OP_SEM_TRY:
        g_string_append(text, event->value ? ": fails" : ": succeeds");
        break;
    case OP_FD_READ:
    case OP_FD_WRITE:
        append_transfer(text, (int64_t)event->value);
        break;
    case OP_POLL:
        g_string_append_printf(text, ": %s ready", text_count(event->value));
        break;
    case OP_STORE:
    case OP_WRITE:
        append_value(text, timeline->trace, event, " = ", event->value);
        break;
    default:
        if (has_before)
            append_value(text, timeline->trace, event, ": ", event->before);
        bool fails = act->operation == OP_COMPARE && event->flags & EVENT_ONLY_READ;
        append_value(text, timeline->trace, event,
                     has_before ? " -> "
                     : fails    ? ": fails, finds "
                                : ": ",
                     event->value);
    }
}

static const char *word_order(const struct trace_event *event) {
    if (event->flags & EVENT_ACQUIRES)
        return event->flags & EVENT_RELEASES ? " (acq_rel)" : " (acquire)";
    return event->flags & EVENT_RELEASES  ? " (release)"
           : event->flags & EVENT_RELAXED ? " (relaxed)"
                                          : "";
}

static char *word_step(const struct timeline *timeline, const struct act *act) {
    const struct trace_event *event = act->event;
    g_autofree char *step = step_text(timeline->trace, act->operation, act->step);
    GString *text = g_string_new(step);
    if (event->flags & EVENT_INTERRUPTED)
        g_string_append(text, ": interrupted");
    else if (event->flags & EVENT_TIMED_OUT && act->operation != OP_SLEEP)
        g_string_append(text, ": timed out");
    else if (event->flags & EVENT_HAS_VALUE)
        append_result(text, timeline, act);
    g_string_append(text, word_order(event));
    if (event->states)
        g_string_append_printf(text, " -> %s", trace_label(timeline->trace, event->states));
    return g_string_free(text, false);
}

char *wording_act(const struct timeline *timeline, const struct act *act) {
    if (act->kind == ACT_STEP)
        return word_step(timeline, act);
    if (act->kind == ACT_CHOICE && choice_kind(act->event->choice) == CHOICE_DATA)
        return g_strdup_printf("choose: %u", choice_value(act->event->choice));
    if (act->kind == ACT_CHOICE)
        return g_strdup(act->operation == OP_COMPARE ? "(that failure was spurious)"
                                                     : "spurious wake-up");
    if (act->kind == ACT_BLOCKED && act->operation == OP_RECEIVE)
        return g_strdup("waits for a message");
    if (act->kind == ACT_BLOCKED)
        return wording_wait(timeline, act->step);
    if (act->kind != ACT_PREEMPTED)
        return g_strdup(act->kind == ACT_ENDS ? "ends" : "fails");
    if (act->operation == OP_RESUME || act->operation == OP_START)
        return g_strdup("preempted");
    g_autofree char *step = step_text(timeline->trace, act->operation, act->step);
    return g_strconcat("preempted before ", step, NULL);
}

char *wording_wait(const struct timeline *timeline, const struct trace_step *step) {
    enum operation operation = timeline->operations[step->operation];
    if (waits[operation] && step->object && !step->label)
        return g_strconcat(waits[operation], " ", trace_object(timeline->trace, step->object),
                           NULL);
    g_autofree char *text = step_text(timeline->trace, operation, step);
    return g_strconcat("is blocked in ", text, NULL);
}
