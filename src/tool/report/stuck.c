#include "tool/report/stuck.h"

#include "tool/base/text.h"
#include "tool/report/holds.h"
#include "tool/report/stacks.h"
#include "tool/report/wording.h"

enum { HEIGHT = 14, SHOWN_NAMES = 3, SHOWN_HOLDS = 2, SHOWN_CYCLE = 8 };

// Workers that stand at one place for one reason.
struct group {
    uint32_t serials[SHOWN_NAMES];
    uint32_t count;
};

bool stuck_applies(const struct trace *trace) {
    return trace->workers->len && (g_str_equal(trace->failure.kind, "deadlock") ||
                                   g_str_equal(trace->failure.kind, "livelock"));
}

static enum operation pending_operation(const struct timeline *timeline, uint32_t serial) {
    return timeline->operations[trace_worker(timeline->trace, serial)->pending.operation];
}

// An idle state machine is not stuck, but a message that it defers may be why another is.
static bool is_stuck(const struct trace_worker *worker) {
    return !worker->finished && (!worker->idle || worker->letter_count);
}

// The runtime knows who owns a mutex, but not who reads under a lock or holds a spin lock.
static int32_t *find_awaited(const struct trace *trace, const GArray *holds) {
    g_autofree const struct act **holders = g_new0(const struct act *, trace->objects->len);
    for (guint i = 0; i < holds->len; i++)
        holders[g_array_index(holds, struct hold, i).object] =
            g_array_index(holds, struct hold, i).act;
    int32_t *awaited = trace_awaited(trace);
    for (guint i = 0; i < trace->workers->len; i++) {
        const struct act *holder = holders[trace_worker(trace, i)->pending.object];
        if (awaited[i] == NO_WORKER && trace_worker(trace, i)->blocked && holder)
            awaited[i] = (int32_t)holder->worker;
    }
    return awaited;
}

// Those in a cycle come first, and last those that only wait for others to end.
static GArray *order_workers(const struct timeline *timeline, const GArray *holds, guint *cycle) {
    const struct trace *trace = timeline->trace;
    GArray *serials = g_array_new(false, false, sizeof(int32_t));
    g_autofree bool *listed = g_new0(bool, trace->workers->len);
    g_autofree int32_t *awaited = find_awaited(trace, holds);
    for (int32_t serial = trace_find_cycle(trace, awaited); serial != NO_WORKER && !listed[serial];
         serial = awaited[serial]) {
        listed[serial] = true;
        g_array_append_val(serials, serial);
    }
    *cycle = serials->len;
    for (int joiners = 0; joiners < 2; joiners++) {
        for (guint serial = 0; serial < trace->workers->len; serial++) {
            enum operation operation = pending_operation(timeline, serial);
            bool joins = operation == OP_JOIN || operation == OP_SETTLE;
            if (!listed[serial] && is_stuck(trace_worker(trace, serial)) && joins == joiners)
                g_array_append_val(serials, serial);
        }
    }
    return serials;
}

static GArray *group_workers(const struct trace *trace, const GArray *serials, guint cycle) {
    GArray *groups = g_array_new(false, true, sizeof(struct group));
    g_autoptr(GHashTable) indices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < serials->len; i++) {
        uint32_t serial = g_array_index(serials, uint32_t, i);
        const struct trace_worker *worker = trace_worker(trace, serial);
        const struct trace_step *step = &worker->pending;
        bool is_unique = i < cycle || worker->letter_count;
        char *key =
            g_strdup_printf("%u %u %u %u %d %d %s", is_unique ? i + 1 : 0, step->site, step->stack,
                            step->object, worker->blocked, worker->awaited, worker->routine);
        guint index = GPOINTER_TO_UINT(g_hash_table_lookup(indices, key));
        if (!index)
            index = g_array_set_size(groups, groups->len + 1)->len;
        g_hash_table_insert(indices, key, GUINT_TO_POINTER(index));
        struct group *group = &g_array_index(groups, struct group, index - 1);
        if (group->count < SHOWN_NAMES)
            group->serials[group->count] = serial;
        group->count++;
    }
    return groups;
}

static void add_cycle(struct sheet *sheet, const struct trace *trace, const GArray *serials,
                      guint length) {
    sheet_add(sheet, STYLE_PLAIN, "  cycle:");
    for (guint i = 0; i < MIN(length, SHOWN_CYCLE); i++)
        sheet_add(sheet, STYLE_NONE, " %s ->",
                  trace_worker_name(trace, g_array_index(serials, int32_t, i)));
    if (length > SHOWN_CYCLE)
        sheet_add(sheet, STYLE_NONE, " (%s more) ->", text_count(length - SHOWN_CYCLE));
    sheet_line(sheet, " %s", trace_worker_name(trace, g_array_index(serials, int32_t, 0)));
}

static void add_holder(struct sheet *sheet, const struct trace *trace, uint32_t serial,
                       uint32_t holder) {
    sheet_add(sheet, STYLE_NONE, "%s%s",
              holder == serial ? "itself" : trace_worker_name(trace, holder),
              trace_worker(trace, holder)->finished ? ", which ended" : "");
}

static void add_holders(struct sheet *sheet, const struct trace *trace, const GArray *holds,
                        uint32_t serial) {
    const struct trace_worker *worker = trace_worker(trace, serial);
    if (worker->awaited != NO_WORKER) {
        if (trace_worker_name(trace, worker->awaited) ==
            trace_object(trace, worker->pending.object))
            return;
        if (worker->pending.other)
            sheet_add(sheet, STYLE_NONE, "; it is woken, but needs %s",
                      trace_object(trace, worker->pending.other));
        sheet_add(sheet, STYLE_NONE, ", held by ");
        add_holder(sheet, trace, serial, worker->awaited);
        return;
    }
    for (guint i = 0, count = 0; i < holds->len && count <= SHOWN_NAMES; i++) {
        const struct hold *hold = &g_array_index(holds, struct hold, i);
        if (hold->object != worker->pending.object)
            continue;
        sheet_add(sheet, STYLE_NONE,
                  count == SHOWN_NAMES ? " and others"
                  : count              ? " and "
                                       : ", held by ");
        if (count++ < SHOWN_NAMES)
            add_holder(sheet, trace, serial, hold->act->worker);
    }
}

static void add_state(struct sheet *sheet, const struct timeline *timeline, const GArray *holds,
                      const struct group *group) {
    const struct trace *trace = timeline->trace;
    const struct trace_worker *worker = trace_worker(trace, group->serials[0]);
    g_autofree char *title = trace_worker_title(trace, group->serials[0]);
    g_autofree char *wait = wording_wait(timeline, &worker->pending);
    sheet_add(sheet, STYLE_PLAIN, "  %s", title);
    if (worker->idle) {
        sheet_add(sheet, STYLE_NONE, " is idle in %s", worker->state);
    } else if (worker->blocked) {
        sheet_add(sheet, STYLE_NONE, " %s", wait);
        add_holders(sheet, trace, holds, group->serials[0]);
    } else {
        sheet_add(sheet, STYLE_NONE, " keeps running, and gets nowhere");
    }
    if (group->count > 1)
        sheet_add(sheet, STYLE_NONE, "; so %s", group->count > 2 ? "do" : "does");
    for (uint32_t i = 1; i < MIN(group->count, SHOWN_NAMES); i++)
        sheet_add(sheet, STYLE_NONE, "%s %s",
                  i == 1                 ? ""
                  : i + 1 < group->count ? ","
                                         : " and",
                  trace_worker_name(trace, group->serials[i]));
    if (group->count > SHOWN_NAMES)
        sheet_add(sheet, STYLE_NONE, " and %s more", text_count(group->count - SHOWN_NAMES));
    sheet_end_line(sheet);
}

static void add_inbox(struct sheet *sheet, const struct timeline *timeline, uint32_t serial) {
    const struct trace_worker *worker = trace_worker(timeline->trace, serial);
    if (!worker->letter_count && pending_operation(timeline, serial) != OP_RECEIVE)
        return;
    size_t width =
        sheet_add(sheet, STYLE_NONE, "      inbox:%s", worker->letter_count ? "" : " empty");
    guint shown = 0;
    for (; shown < worker->inbox->len && width < sheet->width; shown++) {
        const struct trace_letter *letter =
            &g_array_index(worker->inbox, struct trace_letter, shown);
        width += sheet_add(sheet, STYLE_NONE, "%s %s from %s", shown ? "," : "", letter->type,
                           trace_worker_name(timeline->trace, letter->sender));
    }
    if (worker->letter_count > shown)
        sheet_add(sheet, STYLE_NONE, " and %s more", text_count(worker->letter_count - shown));
    sheet_end_line(sheet);
}

static void add_occasion(struct sheet *sheet, const struct timeline *timeline,
                         const struct act *act) {
    uint32_t place = timeline_place(timeline, act);
    g_autofree char *position = frame_position(trace_frame(timeline->trace, place));
    sheet_line(sheet, " step %s%s%s", text_count(act->number), place ? " at " : "",
               place ? position : "");
}

static void add_holds(struct sheet *sheet, const struct timeline *timeline, const GArray *holds,
                      uint32_t serial) {
    for (guint i = 0, count = 0; i < holds->len && count < SHOWN_HOLDS; i++) {
        const struct hold *hold = &g_array_index(holds, struct hold, i);
        if (hold->act->worker != serial)
            continue;
        sheet_add(sheet, STYLE_NONE, "      holds %s since",
                  trace_object(timeline->trace, hold->object));
        add_occasion(sheet, timeline, hold->act);
        count++;
    }
}

static void add_lost_signal(struct sheet *sheet, const struct timeline *timeline, uint32_t serial) {
    const struct trace_worker *worker = trace_worker(timeline->trace, serial);
    if (pending_operation(timeline, serial) != OP_WAKE || worker->awaited != NO_WORKER)
        return;
    for (guint i = timeline->acts->len; i--;) {
        const struct act *act = timeline_act(timeline, i);
        bool signals = act->operation == OP_SIGNAL || act->operation == OP_BROADCAST ||
                       act->operation == OP_FUTEX_WAKE;
        if (act->kind != ACT_STEP || !signals || act->step->object != worker->pending.object)
            continue;
        sheet_add(sheet, STYLE_NONE, "      the last signal, by %s, %s:",
                  trace_worker_name(timeline->trace, act->worker),
                  !act->event->value ? "came too early and woke nobody" : "is used up");
        add_occasion(sheet, timeline, act);
        return;
    }
}

void stuck_add(struct sheet *sheet, const struct timeline *timeline) {
    const struct trace *trace = timeline->trace;
    guint cycle;
    g_autoptr(GArray) holds = holds_find(timeline);
    g_autoptr(GArray) serials = order_workers(timeline, holds, &cycle);
    g_autoptr(GArray) groups = group_workers(trace, serials, cycle);
    size_t end = sheet->height + HEIGHT;
    sheet_end_line(sheet);
    if (cycle)
        add_cycle(sheet, trace, serials, cycle);
    guint left = serials->len;
    for (guint i = 0; i < groups->len && sheet->height < end; i++) {
        const struct group *group = &g_array_index(groups, struct group, i);
        uint32_t serial = group->serials[0];
        const struct trace_worker *worker = trace_worker(trace, serial);
        add_state(sheet, timeline, holds, group);
        add_inbox(sheet, timeline, serial);
        if (!worker->idle && pending_operation(timeline, serial) != OP_EXIT)
            stacks_add_line(sheet, trace, trace_step_stack(trace, &worker->pending));
        add_holds(sheet, timeline, holds, serial);
        add_lost_signal(sheet, timeline, serial);
        left -= group->count;
    }
    if (left)
        sheet_line(sheet, "  ... and %s more", text_count(left));
}
