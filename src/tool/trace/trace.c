#include "tool/trace/trace.h"

#include "tool/base/text.h"
#include "tool/trace/header.h"

enum { LONGEST_NAME = 24 };

struct trace *trace_new(void) {
    struct trace *trace = g_new0(struct trace, 1);
    schema_read(&header_schema, NULL, trace, NULL);
    trace->events = g_array_new(false, false, sizeof(struct trace_event));
    trace->asides = g_array_new(false, false, sizeof(struct trace_aside));
    return trace;
}

void trace_free(struct trace *trace) {
    schema_clear(&header_schema, trace);
    g_array_unref(trace->events);
    g_array_unref(trace->asides);
    g_free(trace);
}

uint32_t trace_stack_place(const struct trace *trace, uint32_t stack) {
    const GArray *frames = trace_stack(trace, stack);
    uint32_t place = 0;
    for (guint i = 0; i < frames->len; i++) {
        uint32_t frame = g_array_index(frames, uint32_t, i);
        if (!place ||
            frame_relevance(trace_frame(trace, frame)) > frame_relevance(trace_frame(trace, place)))
            place = frame;
    }
    return place;
}

uint32_t trace_step_stack(const struct trace *trace, const struct trace_step *step) {
    return step->stack ? step->stack : trace_site(trace, step->site)->stack;
}

uint32_t trace_step_place(const struct trace *trace, const struct trace_step *step) {
    return trace_stack_place(trace, trace_step_stack(trace, step));
}

char *trace_step_text(const struct trace *trace, const struct trace_step *step) {
    const char *verb = trace_operation(trace, step->operation);
    const char *label = step->label ? trace_label(trace, step->label) : NULL;
    const char *object = step->object ? trace_object(trace, step->object) : NULL;
    bool sends = g_str_equal(verb, "send");
    if (label && (sends || g_str_equal(verb, "receive")))
        return g_strconcat(verb, " ", label, object ? sends ? " to " : " from " : NULL, object,
                           NULL);
    return g_strconcat(label ? label : verb, object ? " " : NULL, object, NULL);
}

const char *trace_worker_name(const struct trace *trace, uint32_t serial) {
    g_autoptr(GString) name = g_string_new(NULL);
    uint32_t ancestor = serial;
    for (; ancestor && ancestor < trace->workers->len && name->len < LONGEST_NAME;
         ancestor = trace_worker(trace, ancestor)->parent) {
        g_autofree char *part = g_strdup_printf(".%u", trace_worker(trace, ancestor)->ordinal);
        g_string_prepend(name, part);
    }
    if (ancestor)
        g_string_printf(name, "#%u", serial + 1);
    else
        g_string_prepend_c(name, '1');
    return text_intern(name->str);
}

char *trace_worker_title(const struct trace *trace, uint32_t serial) {
    const char *routine = serial < trace->workers->len ? trace_worker(trace, serial)->routine : "";
    return g_strconcat(trace_worker_name(trace, serial), *routine ? " " : "", routine, NULL);
}

int32_t *trace_awaited(const struct trace *trace) {
    int32_t *awaited = g_new(int32_t, trace->workers->len);
    for (guint i = 0; i < trace->workers->len; i++) {
        const struct trace_worker *worker = trace_worker(trace, i);
        awaited[i] = worker->blocked && !worker->finished ? worker->awaited : NO_WORKER;
    }
    return awaited;
}

int32_t trace_find_cycle(const struct trace *trace, const int32_t *awaited) {
    // A walk that meets its own mark has closed a cycle; one that meets another's never will.
    g_autofree uint32_t *marks = g_new0(uint32_t, trace->workers->len);
    for (uint32_t start = 0; start < trace->workers->len; start++) {
        int32_t serial = (int32_t)start;
        for (; serial != NO_WORKER && !marks[serial]; serial = awaited[serial])
            marks[serial] = start + 1;
        if (serial != NO_WORKER && marks[serial] == start + 1)
            return serial;
    }
    return NO_WORKER;
}

uint64_t trace_preemptions(const struct trace *trace) {
    uint64_t count = 0;
    for (guint i = 0; i < trace->events->len; i++)
        count += (trace_event(trace, i)->flags & EVENT_PREEMPTS) != 0;
    return count;
}
