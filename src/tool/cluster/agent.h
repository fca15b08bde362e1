// A rank's go-between: to its own jobs it looks like one more job, and to the ledger like them all.
#pragma once

#include "tool/cluster/protocol.h"
#include "tool/launch/session.h"

struct agent {
    const struct transport *transport;
    GQueue grants; // that have yet to be applied
    struct report reported;
    double next_report;
    uint64_t grant_count;
    uint32_t agreed_lessons, sent_lessons;
    bool is_asked, is_stopped, is_dismissed;
};

// Before any job starts.
void agent_begin(const struct agent *agent, struct session *session);

void agent_handle(struct agent *agent, const struct message *message);

// Passes tasks and lessons each way, and reports `counts` when that is due.
void agent_serve(struct agent *agent, struct session *session, const struct counts *counts);

void agent_clear(struct agent *agent);
