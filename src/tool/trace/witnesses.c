#include "tool/trace/witnesses.h"

static void add(struct trace *trace, struct tables *tables, const struct witness *seen,
                uintptr_t address) {
    struct step step = {.object = address,
                        .size = seen->size <= sizeof(uint64_t) ? seen->size : 1,
                        .operation = seen->operation};
    struct trace_witness witness = {
        .worker = seen->worker,
        .step = tables_step(tables, &step, tables_stack(tables, &seen->stack)),
        .size = seen->size,
        .after = seen->after <= trace->events->len ? seen->after : 0,
        .locks = g_array_new(false, false, sizeof(uint32_t)),
    };
    for (uint32_t i = 0; i < MIN(seen->lock_count, SHOWN_LOCKS); i++) {
        struct step lock = {.object = seen->locks[i], .size = 1, .operation = OP_LOCK};
        uint32_t object = tables_step(tables, &lock, 0).object;
        g_array_append_val(witness.locks, object);
    }
    g_array_append_val(trace->witnesses, witness);
}

void witnesses_capture(struct trace *trace, struct tables *tables, const struct story *story) {
    struct conflict conflict = story->conflict;
    if (!conflict.address || (uint32_t)conflict.later.worker >= trace->workers->len)
        return;
    add(trace, tables, &conflict.later, conflict.address);
    if ((uint32_t)conflict.earlier.worker < trace->workers->len)
        add(trace, tables, &conflict.earlier, conflict.address);
}
