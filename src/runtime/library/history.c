// The beginnings and ends of a generated test's calls. Which calls overlap is a part of the result,
// so all share one object, which a beginning reads and an end writes. That orders no memory.
#include "library/service.h"
#include "runtime/engine/order.h"
#include "runtime/engine/run.h"
#include "runtime/engine/story.h"

#include <inttypes.h>
#include <stdio.h>

enum { REHEARSED_STEPS = 1 << 16, LABEL_BYTES = 128 };

static RUN_STATE uint64_t moments;

static uintptr_t site_of(const struct heddle_operation *operation) {
    return (uintptr_t)operation->call + 1;
}

// Without a step here, a call would seem to begin as soon as the one before it had returned.
EXPORT uint64_t heddle_worker_begin_call(const struct heddle_operation *operation,
                                         int64_t argument) {
    if (UNLIKELY(plan.replay))
        story_hide_choices(0);
    engine_step(OP_CALL, (uintptr_t)&moments, site_of(operation));
    if (UNLIKELY(plan.replay)) {
        char label[LABEL_BYTES];
        snprintf(label, sizeof label, "%s(%.0" PRId64 ")", operation->name, argument);
        story_set_label(label);
        story_set_object(0);
    }
    return ++moments;
}

EXPORT uint64_t heddle_worker_end_call(const struct heddle_operation *operation, int64_t result) {
    engine_touch((uintptr_t)&moments, ACCESS_WRITE);
    if (UNLIKELY(plan.replay)) {
        char label[LABEL_BYTES];
        snprintf(label, sizeof label,
                 result == HEDDLE_NO_RESULT ? "%s returns" : "%s returns %" PRId64, operation->name,
                 result);
        struct step step = {.site = site_of(operation), .operation = OP_RETURN};
        story_add_aside(step)->label = story_text(label);
    }
    return ++moments;
}

EXPORT void heddle_worker_rehearse(bool begins) {
    static RUN_STATE uint32_t spurious_put_by;
    if (begins && engine.current == workers && engine.live_count == 1) {
        spurious_put_by += engine.spurious_left;
        engine.spurious_left = 0;
        engine.solitude = REHEARSED_STEPS;
        engine_attend_soon();
    } else if (!begins) {
        engine.spurious_left += spurious_put_by;
        spurious_put_by = 0;
        engine_leave_solitude();
    }
}

EXPORT void heddle_worker_leave_undecided(void) {
    run_caveat(CAVEAT_UNDECIDED, "");
}
