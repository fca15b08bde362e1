// Monitors: state machines that watch a whole program, and say what must never happen (safety, by
// asserting) and what must happen in the end (liveness, by hot states).
//
// A monitor has one instance and no inbox. It runs within the step of whoever notifies it, so it
// may not send, wait, defer or halt.
#pragma once

#include <heddle/machine.h>

// Defines `name`, as HEDDLE_MACHINE would. Its data starts as zeros.
#define HEDDLE_MONITOR(name, data, ...)                                                            \
    static const struct heddle_rule heddle_rules_##name[] = {__VA_ARGS__};                         \
    HEDDLE_DECLARE_MONITOR(name);                                                                  \
    __attribute__((constructor)) static void heddle_declare_##name(void) {                         \
        heddle_monitor_declare(&name);                                                             \
    }                                                                                              \
    struct heddle_monitor name = {HEDDLE_TABLE_(name, data), NULL, 0}

// For code that comes before the definition, or is in another file.
#define HEDDLE_DECLARE_MONITOR(name) extern struct heddle_monitor name

// A hot state awaits progress, and a cold one has seen it. It is a failure to be in a hot state
// when the program ends, or for more than the threshold with no cold state in between.
#define HEDDLE_HOT_STATE(state) HEDDLE_STATE_(HOT_STATE, state, #state)
#define HEDDLE_COLD_STATE(state) HEDDLE_STATE_(COLD_STATE, state, #state)

// In *rounds*: stretches of a run in which every worker that could step, or slept, took a step.
#define HEDDLE_THRESHOLD(rounds) HEDDLE_RULE_(THRESHOLD, NULL, rounds, NULL)
enum { HEDDLE_DEFAULT_THRESHOLD = 10000 };

// HEDDLE_NOTIFY(OneLeader, Elected, .term = 1)
#define HEDDLE_NOTIFY(monitor, ...) heddle_notify(&(monitor), HEDDLE_NEW(__VA_ARGS__))

struct heddle_monitor {
    struct heddle_machine machine;
    void *instance;
    uint64_t observed;
};

// Handles the message and frees it.
HEDDLE_API void heddle_notify(struct heddle_monitor *monitor, struct heddle_message *message);

// Starts a monitor whose first state is hot. Any other starts when it is first notified.
HEDDLE_API void heddle_monitor_declare(struct heddle_monitor *monitor);
