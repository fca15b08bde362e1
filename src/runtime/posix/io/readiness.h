// Waiting for descriptors. The kernel is only ever asked whether they are ready now.
#pragma once

#include "runtime/posix/system/call.h"
#include "runtime/posix/thread/wait.h"

#include <poll.h>

struct readiness {
    struct pollfd *watched;
    nfds_t count;
};

// Fills in the `revents`, and returns as poll does.
long readiness_poll(const struct readiness *readiness);

// A predicate: some descriptor is ready, or the question is in error.
bool readiness_holds(void *readiness);

// Whether anything outside the process could make it hold.
enum outside readiness_reach(const struct readiness *readiness);

// Takes a step when it holds. Returns as wait_until does.
int readiness_await(struct readiness *readiness, enum operation operation, enum wait_kind kind,
                    uint64_t deadline, uintptr_t site);

// A call found nothing ready, and did not wait.
void readiness_note_miss(const struct readiness *readiness);

// Makes a call on the descriptor `call->a` as one step, waiting for `events` if the program's
// own call would block. `forbids_waiting` is its MSG_DONTWAIT or the like.
long readiness_perform(struct call *call, short events, bool forbids_waiting);

// Makes the call without waiting, whatever the descriptor's `flags`. `events` are those that it
// would wait for, or 0 if no poll can tell.
long readiness_attempt(struct call *call, short events, long flags);

// The step that a call on a descriptor is, and what must follow it.
void readiness_step(enum operation operation, const struct call *call);
void readiness_settle(const struct call *call);
