// A private, checked copy of a run that a trial made, and the scripts that are derived from it.
#pragma once

#include "channel/channel.h"
#include "tool/base/scoped.h"
#include "tool/trace/trace.h"

struct schedule {
    GArray *roles;   // of struct role, sorted by name
    GArray *beats;   // of struct beat
    GArray *choices; // of choice: what replays it exactly
    struct cost cost;
};

#define schedule_role(schedule, index) (&g_array_index((schedule)->roles, struct role, index))
#define schedule_beat(schedule, index) (&g_array_index((schedule)->beats, struct beat, index))

// The job's latest run.
struct schedule *schedule_copy(const struct job *job);

void schedule_free(struct schedule *schedule);
DEFINE_SCOPED(schedule, schedule_free)

// Writes a script with the schedule's roles, and `beats` in place of its own.
void schedule_write_script(const struct schedule *schedule, const GArray *beats,
                           struct script *script);
