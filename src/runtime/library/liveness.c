#include "runtime/library/liveness.h"

#include "runtime/engine/story.h"
#include "runtime/library/member.h"

#include <stdio.h>

enum {
    MAX_WARM = 1024,
    // A worker that was passed over and then blocked holds up its round for this many steps. Then
    // the run was not fair, and counting starts again.
    ABSENCE = 1024,
};

// The monitors that have been hot since they were last cold.
static struct warm {
    struct heddle_monitor_state state;
    uint64_t temperature;
} warm[MAX_WARM];
static size_t warm_count;

static struct seats owed, stepped; // in this round
static uint32_t round_width, absence;

// A run that goes round a loop while a monitor warms is not repeating itself: it is on its way to
// a better diagnosis than `livelock`.
static RUN_STATE uint64_t rounds;

void liveness_begin_run(void) {
    warm_count = 0;
}

static bool is_hot(const struct warm *monitor) {
    return monitor->state.heat == HEDDLE_HEAT_HOT;
}

static _Noreturn void fail(const struct warm *monitor, const char *when) {
    const struct heddle_monitor_state *state = &monitor->state;
    run_fail_at(FAILURE_LIVENESS, &(struct failure_place){.file = state->file, .line = state->line},
                "liveness: %s is still in the hot state %s %s", state->monitor_name, state->name,
                when);
}

void liveness_check_end(void) {
    for (const struct warm *monitor = warm; monitor < warm + warm_count; monitor++)
        if (is_hot(monitor))
            fail(monitor, "when the program ends");
}

static void begin_round(void) {
    round_width = absence = 0;
}

static void end_round(bool was_fair) {
    rounds++;
    for (struct warm *monitor = warm; monitor < warm + warm_count; monitor++) {
        monitor->temperature = was_fair ? monitor->temperature + is_hot(monitor) : 0;
        if (monitor->temperature > monitor->state.threshold) {
            char when[64];
            snprintf(when, sizeof when, "after %u fair rounds", monitor->state.threshold);
            fail(monitor, when);
        }
    }
    begin_round();
}

static void watch_step(uint32_t seat) {
    for (; round_width < seats_width; round_width++)
        owed.words[round_width] = stepped.words[round_width] = 0;
    seats_add(&stepped, seat);
    uint64_t any_owed = 0, any_present = 0;
    for (uint32_t i = 0; i < seats_width; i++) {
        uint64_t present = engine_sets.ready.words[i] | engine_sets.timed.words[i];
        owed.words[i] = (owed.words[i] | present) & engine_sets.live.words[i] & ~stepped.words[i];
        any_owed |= owed.words[i];
        any_present |= owed.words[i] & present;
    }
    absence = any_present ? 0 : absence + 1;
    if (!any_owed || absence > ABSENCE)
        end_round(!any_owed);
}

static void update_watch(void) {
    bool any_hot = false;
    for (const struct warm *monitor = warm; monitor < warm + warm_count; monitor++)
        any_hot |= is_hot(monitor);
    if (any_hot && !engine.watch_step)
        begin_round();
    engine.watch_step = any_hot ? watch_step : NULL;
    engine_plan_attention();
}

EXPORT void heddle_worker_show_monitor(const struct heddle_monitor_state *state) {
    story_add_state(state->monitor_name, state->name);
    struct warm *monitor = warm;
    while (monitor < warm + warm_count && monitor->state.monitor != state->monitor)
        monitor++;
    if (monitor == warm + warm_count) {
        if (state->heat != HEDDLE_HEAT_HOT)
            return;
        if (warm_count++ == MAX_WARM)
            run_fail(FAILURE_MISUSE, "at most %d monitors can be hot at once", MAX_WARM);
        monitor->temperature = 0;
    }
    monitor->state = *state;
    if (state->heat == HEDDLE_HEAT_COLD)
        *monitor = warm[--warm_count];
    update_watch();
}
