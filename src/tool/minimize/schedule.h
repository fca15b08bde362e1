// A private, checked copy of a run that a trial made, and the scripts that are derived from it.
#pragma once

#include "channel/channel.h"
#include "tool/base/scoped.h"
#include "tool/trace/trace.h"

// Reference counted.
struct schedule {
    GArray *roles;    // of struct role, sorted by name
    GArray *beats;    // of struct beat
    GArray *choices;  // of choice: what replays it exactly
    GArray *removals; // of struct removal: what its test lacks
    struct cost cost;
    enum ending ending;
    enum failure_kind kind;
};

#define schedule_role(schedule, index) (&g_array_index((schedule)->roles, struct role, index))
#define schedule_beat(schedule, index) (&g_array_index((schedule)->beats, struct beat, index))

// The job's latest run.
struct schedule *schedule_copy(const struct job *job, GArray *removals);

// Its beats know no sites and no marked operations, so that they can guide another build.
struct schedule *schedule_from_trace(const struct trace *trace);

// The trace's values from heddle_choose, keyed likewise, as an array of struct pin.
GArray *schedule_pins_from_trace(const struct trace *trace);

struct schedule *schedule_ref(struct schedule *schedule);
void schedule_unref(struct schedule *schedule);
DEFINE_SCOPED(schedule, schedule_unref)

// Writes a script with the schedule's roles, and `beats` in place of its own.
void schedule_write_script(const struct schedule *schedule, const GArray *beats,
                           struct script *script);
