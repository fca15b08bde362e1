#include "runtime/posix/system/outside.h"

#include "runtime/engine/clock.h"
#include "runtime/engine/queue.h"
#include "runtime/engine/run.h"
#include "runtime/posix/io/readiness.h"
#include "runtime/posix/process/child.h"
#include "runtime/posix/signal/signals.h"

// Shared memory gives no notice of a change, so all waiting here is by looking again and again.
enum { FIRST_NAP_NANOSECONDS = 20000, LAST_NAP_NANOSECONDS = 2000000 };

static RUN_STATE bool shares_memory, shares_file;
static RUN_STATE enum outside polled;

void outside_note_shared_memory(bool from_file) {
    shares_memory = true;
    shares_file |= from_file;
}

bool outside_shares_memory(void) {
    return shares_file || (shares_memory && child_was_started());
}

void outside_note_poll(enum outside reach) {
    if (reach > polled)
        polled = reach;
}

static enum outside reach_of(const struct worker *worker) {
    if (!worker->queue || seats_has(&engine_sets.ready, worker_seat(worker)))
        return OUTSIDE_NONE;
    if (worker->is_ready == readiness_holds)
        return readiness_reach(worker->context);
    if (worker->step.operation == OP_RETRY)
        return OUTSIDE_SILENT;
    if (worker == workers && signals_await_shutdown(worker))
        return OUTSIDE_UNLIKELY;
    return shares_file && worker->is_ready && worker->step.object ? OUTSIDE_UNLIKELY : OUTSIDE_NONE;
}

static enum outside reach(void) {
    if (run_is_detached() || child_is_running())
        return OUTSIDE_CHILD;
    enum outside widest = polled;
    FOR_EACH_SEAT (seat, &engine_sets.live)
        widest = greater(widest, reach_of(&workers[seat]));
    return widest;
}

static bool has_arrived(void) {
    uint32_t ready = seats_count(&engine_sets.ready);
    signals_absorb(0);
    return queue_recheck_all() || seats_count(&engine_sets.ready) > ready ||
           seats_count(&engine_sets.interrupted);
}

enum outside outside_listen(uint64_t nanoseconds, bool insist) {
    uint64_t started = 0;
    for (uint64_t nap = FIRST_NAP_NANOSECONDS;; nap = lesser(nap + nap / 2, LAST_NAP_NANOSECONDS)) {
        // In this order, since a child may do its last deed and end between the two.
        enum outside found = reach();
        if ((found != OUTSIDE_NONE || child_was_started() || insist) && has_arrived())
            return OUTSIDE_ARRIVED;
        if (found == OUTSIDE_NONE || (found == OUTSIDE_UNLIKELY && !insist) || !nanoseconds)
            return found;
        uint64_t now = kernel_now();
        started = started ? started : now;
        nanoseconds = lesser(nanoseconds, clock_patience(found));
        if (now - started >= nanoseconds)
            return found;
        struct timespec duration = {0, (long)lesser(nap, nanoseconds - (now - started))};
        KERNEL(nanosleep, &duration, NULL);
    }
}
