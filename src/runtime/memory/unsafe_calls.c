// Thread-safety violations, after section 5 of the Coyote paper. A call that is not thread-safe is
// a step, and two workers that stand at conflicting ones at once could be inside them at once. That
// takes no instrumentation, and no synchronisation that Heddle cannot see can explain it.
#include "runtime/engine/homes.h"
#include "runtime/engine/run.h"
#include "runtime/machine/libc.h"
#include "runtime/memory/origins.h"

#include <grp.h>
#include <heddle/memory.h>
#include <netdb.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// The call at which each seat stands. Only a replay fills in the witness.
static struct {
    const char *name;
    struct witness witness;
} calls[MAX_SEATS];

static bool is_call(const struct step *step) {
    return step->operation == OP_READING_CALL || step->operation == OP_WRITING_CALL;
}

static _Noreturn void fail(uint32_t other, bool is_builtin) {
    uint32_t self = worker_seat(engine.current);
    if (plan.replay) {
        uintptr_t object = engine.current->step.object;
        job->story.conflict = (struct conflict){object, calls[other].witness, calls[self].witness};
        homes_locate(object);
    }
    if (is_builtin)
        run_fail(FAILURE_RACE, "thread-safety violation: %s can overlap %s in another thread",
                 calls[self].name, calls[other].name);
    run_fail(FAILURE_RACE, "thread-safety violation: two threads can be in calls on %.200s at once",
             calls[self].name);
}

static void use(const void *object, bool writes, const char *name, uintptr_t site) {
    if (!engine_has_company() || engine.muted)
        return;
    enum operation operation = writes ? OP_WRITING_CALL : OP_READING_CALL;
    uint32_t self = worker_seat(engine.current);
    calls[self].name = name;
    if (UNLIKELY(plan.replay)) {
        origins_describe(&(struct memory_access){.site = site}, &calls[self].witness);
        calls[self].witness.operation = operation;
        run_take_stack(&calls[self].witness.stack, 0);
    }
    engine_step(operation, (uintptr_t)object, site);
    FOR_EACH_SEAT (seat, &engine_sets.ready)
        if (seat != self && is_call(&workers[seat].step) &&
            step_conflicts(&workers[seat].step, &engine.current->step))
            fail(seat, span_contains(layout_runtime(), (uintptr_t)object));
}

EXPORT void heddle_use(const void *object, bool writes, const char *name) {
    use(object, writes, name, CALLER);
}

// These stand for libc's own, and give reports their names.
static char tokens, calendar, date_text, environment, rand48, user_by_name, user_by_id,
    group_by_name, group_by_id, host_entry, service, login, terminal;

#define USER(writes, state, result, name, parameters, arguments)                                   \
    EXPORT result name parameters {                                                                \
        use(&(state), writes, #name, CALLER);                                                      \
        return REAL(name) arguments;                                                               \
    }
#define READER(...) USER(false, __VA_ARGS__)
#define WRITER(...) USER(true, __VA_ARGS__)
#include "runtime/memory/unsafe_calls.def"
