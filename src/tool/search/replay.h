// Runs one given schedule in a fresh launch.
#pragma once

#include "tool/base/scoped.h"
#include "tool/launch/run.h"
#include "tool/launch/session.h"
#include "tool/trace/trace.h"

struct replay {
    struct session *session;
    struct launch *launch;
};

// The trace's own program, with its input, unless another `command` is given: that one runs here,
// where its arguments were typed.
struct target *replay_open_target(const struct trace *trace, const char *const *command,
                                  GError **error);

// Takes the back end and the like from `plan`. If that asks for trials, the launch makes those.
struct replay *replay_open(struct target *target, const struct plan *plan,
                           const struct model *model, GError **error);
void replay_close(struct replay *replay);
DEFINE_SCOPED(replay, replay_close)

// Give the schedule by one of these. A trace's operations are checked at every step, and its sites
// too if the program is the `same_build`.
void replay_cue_choices(struct replay *replay, const GArray *choices);
void replay_cue_trace(struct replay *replay, const struct trace *trace, bool same_build);

// Replaces what is removed from the test, and its pinned values. Either may be NULL, to stay as it
// is.
void replay_set_reduction(struct replay *replay, const GArray *removals, const GArray *pins);

// Returns the run, however it ended, or NULL if it did not. Its story lasts until the replay
// closes.
struct run *replay_run(struct replay *replay, double seconds, GError **error);
