#include "tool/report/holds.h"

static bool succeeds(const struct act *act) {
    return act->kind == ACT_STEP && !(act->event->flags & (EVENT_TIMED_OUT | EVENT_INTERRUPTED)) &&
           !(act->operation == OP_TRY_LOCK && act->event->value);
}

static uint32_t taken_by(const struct act *act) {
    enum operation operation = succeeds(act) ? act->operation : OPERATION_COUNT;
    bool locks = operation == OP_LOCK || operation == OP_SPIN_LOCK || operation == OP_TRY_LOCK ||
                 operation == OP_READ_LOCK || operation == OP_WRITE_LOCK;
    return locks ? act->step->object : operation == OP_WAKE ? act->step->other : 0;
}

static uint32_t released_by(const struct act *act) {
    enum operation operation = succeeds(act) ? act->operation : OPERATION_COUNT;
    return operation == OP_UNLOCK ? act->step->object : operation == OP_WAIT ? act->step->other : 0;
}

// Going backwards, a lock is held if its worker is not seen to have released it.
GArray *holds_find(const struct timeline *timeline) {
    GArray *holds = g_array_new(false, false, sizeof(struct hold));
    g_autoptr(GHashTable) settled = g_hash_table_new(NULL, NULL);
    for (guint i = timeline->acts->len; i--;) {
        const struct act *act = timeline_act(timeline, i);
        // A waiter that has been woken may still have to queue for its mutex.
        bool queues = act->kind == ACT_BLOCKED && act->operation == OP_LOCK &&
                      trace_worker(timeline->trace, act->worker)->awaited != (int32_t)act->worker;
        uint32_t taken = taken_by(act), object = taken    ? taken
                                                 : queues ? act->step->object
                                                          : released_by(act);
        if (object && g_hash_table_add(settled, (void *)((uintptr_t)act->worker << 32 | object)) &&
            taken)
            g_array_append_vals(holds, &(struct hold){object, act}, 1);
    }
    return holds;
}
