// The part of the worker API that only the library's own models use. Like the rest, it is served by
// native/, or by the runtime under test.
#pragma once

#include <heddle/linearizability.h>
#include <heddle/worker.h>

enum heddle_failure { HEDDLE_FAILURE_ASSERTION, HEDDLE_FAILURE_CRASH, HEDDLE_FAILURE_MISUSE };

// `file` may be NULL, and the stack then says where.
HEDDLE_API _Noreturn void heddle_worker_fail(enum heddle_failure kind, const char *file, int line,
                                             const char *message);

// Gives a worker the record of its actor, or takes it away. `finish` runs on that worker as it
// completes. Both calls take 0 for the caller; once another knows the id, they must be in a
// section.
HEDDLE_API void heddle_worker_attach(heddle_id worker, void *record, void (*finish)(void *record));
HEDDLE_API void *heddle_worker_attached(heddle_id worker);

// For a count of references, whose changes commute and so need no footprint: what the caller has
// done so far happens before whatever the last to let go does next. It must be in a section.
HEDDLE_API void heddle_worker_let_go(const void *object, bool is_last);

// The calling worker's state machine is now in this state.
HEDDLE_API void heddle_worker_show_state(const char *state);

enum heddle_heat { HEDDLE_HEAT_NONE, HEDDLE_HEAT_HOT, HEDDLE_HEAT_COLD };

struct heddle_monitor_state {
    const void *monitor;
    const char *monitor_name, *name, *file;
    int line;
    enum heddle_heat heat;
    uint32_t threshold;
};

// A monitor is now in this state.
HEDDLE_API void heddle_worker_show_monitor(const struct heddle_monitor_state *state);

// Until the next call, the caller's heddle_observe sets `*share`, a monitor's, or its own if that
// is NULL. Gives the previous one.
HEDDLE_API uint64_t *heddle_worker_observe_for(uint64_t *share);

// Coverage counts a machine (the other names are NULL), a state of it, a rule of that state (with
// `event`), or a transition that the rule made (with `target`). A `count` of 0 only declares it.
struct heddle_feature {
    const char *machine, *state, *event, *target;
};

enum heddle_coverage { HEDDLE_COVERAGE_OFF, HEDDLE_COVERAGE_KNOWN, HEDDLE_COVERAGE_NEW };

HEDDLE_API enum heddle_coverage heddle_worker_cover(const struct heddle_feature *feature,
                                                    uint32_t count);

// A generated test's call begins or ends. Each gives a number above all that it gave before.
HEDDLE_API uint64_t heddle_worker_begin_call(const struct heddle_operation *operation,
                                             int64_t argument);
HEDDLE_API uint64_t heddle_worker_end_call(const struct heddle_operation *operation,
                                           int64_t result);

// The caller's next steps only repeat such calls in sequence, and if it is alone they are kept out
// of the schedule.
HEDDLE_API void heddle_worker_rehearse(bool begins);

// The search for an order of the calls was given up.
HEDDLE_API void heddle_worker_leave_undecided(void);

// Wrong uses of the worker API, in the words of both who serve it.
#define HEDDLE_MISUSE_START "heddle_worker_start was given a worker that is not new"
#define HEDDLE_MISUSE_IDLE "heddle_worker_idle was called by a thread, which cannot give itself up"
#define HEDDLE_MISUSE_SETTLE                                                                       \
    "heddle_settle was called by an actor or task, which would wait for itself"
#define HEDDLE_MISUSE_SECTION "a worker may not send, create or wait in a section or a monitor"
#define HEDDLE_MISUSE_LEAVE                                                                        \
    "heddle_worker_touch or heddle_worker_leave was called outside a section"
