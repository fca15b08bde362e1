// The tool's end of the channel: one `struct search`, and the launches that work on it.
// Only one session at a time has running launches.
#pragma once

#include "channel/channel.h"
#include "tool/base/scoped.h"
#include "tool/launch/children.h"
#include "tool/launch/target.h"

enum { MAX_JOBS = 256 };

struct launch {
    struct session *session;
    struct job *job;
    int descriptor; // of `job`
    struct child child;
};

struct session {
    struct target *target;
    struct search *search;
    int descriptor; // of `search`
    int bell, input;
    uint32_t launch_count;
    struct launch *launches[MAX_JOBS];
};

struct session *session_open(struct target *target, const struct plan *plan, GError **error);

// Also stops the launches.
void session_close(struct session *session);
DEFINE_SCOPED(session, session_close)

// Adds a job that has not been started.
struct launch *session_add(struct session *session, GError **error);

// Starts the program on the launch's job, for the first time or again.
bool launch_start(struct launch *launch, GError **error);

// To be called when a launch has ended by itself. Either its job is finished or has failed, or it
// has been started again in a way that may work better, or there is an error.
bool launch_settle(struct launch *launch, GError **error);

// Gives this process the descriptors and the address layout that the runtime expects after exec.
bool launch_install(const struct launch *launch);
