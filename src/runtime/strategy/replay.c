// Follows the job's cues exactly, and says so when the program does not.
#include "runtime/engine/run.h"
#include "runtime/trial/marks.h"

static const struct cue *next_cue(enum choice_kind kind) {
    static const char *const subjects[] = {
        [CHOICE_WORKER] = "takes a step",
        [CHOICE_WAITER] = "wakes one of several waiters",
        [CHOICE_SPURIOUS] = "may meet a spurious event",
        [CHOICE_DATA] = "asks for a value",
    };
    if (engine.choice_count >= job->cue_count)
        run_diverge("the program goes on past the end of the trace");
    const struct cue *cue = &job->cues[engine.choice_count];
    if (choice_kind(cue->choice) != kind)
        run_diverge("the program %s instead", subjects[kind]);
    return cue;
}

// In the recorded run, something from outside may have come sooner than it does now.
static bool can_step(uint32_t seat, const struct seats *enabled) {
    while (!seats_has(enabled, seat) && !seats_has(&engine_sets.ready, seat) &&
           !seats_has(&engine_sets.interrupted, seat))
        if (host.listen(NEVER, false) != OUTSIDE_ARRIVED)
            return false;
    return true;
}

static uint32_t pick_worker(const struct seats *enabled) {
    const struct cue *cue = next_cue(CHOICE_WORKER);
    uint32_t seat = choice_value(cue->choice);
    if (seat >= MAX_SEATS || !seats_has(&engine_sets.live, seat))
        run_diverge("that thread does not exist, or has finished");
    const struct step *step = &workers[seat].step;
    const char *name = operation_name(step->operation);
    if (cue->operation >= 0 && cue->operation != (int32_t)step->operation)
        run_diverge("the thread's next step is `%s`", name);
    if (cue->site && step->operation != OP_SPIN && cue->site != step->site - job->modules[0].bias)
        run_diverge("the thread's next step is `%s` at another place", name);
    if (!can_step(seat, enabled))
        run_diverge("the thread is blocked at `%s`", name);
    return seat;
}

static uint32_t pick_value(enum choice_kind kind, uint32_t count) {
    uint32_t value = choice_value(next_cue(kind)->choice);
    if (value >= count)
        run_diverge("there are only %u values to choose from", count);
    return value;
}

static int recall_stall(void) {
    choice entry = job->cues[engine.choice_count].choice;
    bool is_stall = engine.choice_count < job->cue_count && choice_kind(entry) == CHOICE_STALL &&
                    choice_value(entry) <= STALL_LIVELOCK;
    return is_stall ? (int)choice_value(entry) : -1;
}

const struct strategy strategy_replay = {
    .pick_worker = pick_worker,
    .pick_value = pick_value,
    .worker_added = marks_add_worker,
    .recall_stall = recall_stall,
};
