// Blocking as POSIX has it, where a wait can also end by cancellation or a signal handler.
#pragma once

#include "runtime/posix/thread/thread.h"

enum wait_kind {
    WAIT_STEADFAST,     // neither ends it
    WAIT_RESTARTABLE,   // a cancellation point, which a handler without SA_RESTART interrupts
    WAIT_INTERRUPTIBLE, // a cancellation point, which any handler interrupts
};

struct wait {
    enum operation operation;
    uintptr_t object, site;
    uintptr_t queue;     // the object whose queue_recheck tests the predicate; 0 means `object`
    predicate *is_ready; // NULL for one that never holds
    void *context;
    enum wait_kind kind;
};

// Takes one step, when the predicate holds or the wait ends. Returns 0, ETIMEDOUT or EINTR.
int wait_until(const struct wait *wait, uint64_t deadline);

// Precedes a wait for an object that has no other way to tell that it has been destroyed.
void wait_arrive(const void *object, uintptr_t site);

// Takes the step at which an object is destroyed, which nobody may be waiting for.
void wait_destroy(const void *object, const char *noun, uintptr_t site);
