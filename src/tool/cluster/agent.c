#include "tool/cluster/agent.h"

#include "tool/base/clock.h"

static const double REPORT_SECONDS = 0.2;

void agent_begin(const struct agent *agent, struct session *session) {
    struct expedition *expedition = &session->search->expedition;
    expedition->is_open = true;
    expedition->is_begun = agent->transport->rank != 0;
}

static void free_grant(void *grant) {
    g_free((void *)((struct message *)grant)->bytes);
    g_free(grant);
}

void agent_clear(struct agent *agent) {
    g_queue_clear_full(&agent->grants, free_grant);
}

void agent_handle(struct agent *agent, const struct message *message) {
    if (message->tag == TAG_GRANT || message->tag == TAG_ADVANCE || message->tag == TAG_RESTART) {
        struct message *grant = g_memdup2(message, sizeof *message);
        grant->bytes = g_memdup2(message->bytes, message->length);
        g_queue_push_tail(&agent->grants, grant);
    }
    agent->is_asked |= message->tag == TAG_WANT;
    agent->is_stopped |= message->tag == TAG_STOP;
    agent->is_dismissed |= message->tag == TAG_FAREWELL;
}

static void restart(struct agent *agent, struct expedition *expedition,
                    const struct message *grant) {
    const struct lesson *lessons = grant->bytes;
    agent->agreed_lessons = grant->length / sizeof *lessons;
    for (uint32_t i = 0; i < agent->agreed_lessons && expedition->lesson_count < MAX_LESSONS; i++)
        expedition_add_lesson(expedition, &lessons[i]);
    expedition_restart(expedition);
    expedition->is_begun = agent->transport->rank != 0;
}

// Once a job here has learned more than the ledger knows, all work is void until the next restart.
static bool is_in_step(const struct agent *agent, const struct expedition *expedition) {
    return expedition->lesson_count == agent->agreed_lessons;
}

// Tasks are granted only to an idle agent, whose pool is empty.
static void apply(struct agent *agent, struct expedition *expedition, const struct message *grant) {
    agent->grant_count++;
    if (grant->tag == TAG_RESTART)
        restart(agent, expedition, grant);
    else if (grant->tag == TAG_ADVANCE && is_in_step(agent, expedition))
        expedition_advance(expedition, true);
    else if (is_in_step(agent, expedition))
        memcpy(expedition->pool, grant->bytes, expedition->pool_bytes = grant->length);
}

static void spare_tasks(struct agent *agent, struct expedition *expedition) {
    if (!expedition->pool_bytes || !expedition->busy) {
        expedition->is_wanted = true;
        return;
    }
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, (void *)&(uint64_t){agent->agreed_lessons}, sizeof(uint64_t));
    g_byte_array_append(bytes, expedition->pool, MIN(expedition->pool_bytes, POOL_BYTES));
    agent->transport->send(0, TAG_TASKS, bytes->data, bytes->len);
    expedition->pool_bytes = 0;
    agent->is_asked = false;
}

static void exchange(struct agent *agent, struct expedition *expedition, struct report *report) {
    for (struct message *grant; (grant = g_queue_pop_head(&agent->grants)); free_grant(grant))
        apply(agent, expedition, grant);
    uint32_t lessons = MIN(expedition->lesson_count, MAX_LESSONS);
    if (lessons > MAX(agent->agreed_lessons, agent->sent_lessons)) {
        agent->transport->send(0, TAG_LESSONS, expedition->lessons,
                               lessons * sizeof(struct lesson));
        agent->sent_lessons = lessons;
    }
    if (agent->is_asked && is_in_step(agent, expedition))
        spare_tasks(agent, expedition);
    report->grants = agent->grant_count;
    report->is_idle = is_in_step(agent, expedition) && expedition_is_idle(expedition);
    report->has_next_level = expedition->waiting;
    report->runtime_address = expedition->runtime_address;
    report->counts.extent.gaps = expedition->gaps;
    agent->is_asked &= !report->is_idle;
}

void agent_serve(struct agent *agent, struct session *session, const struct counts *counts) {
    struct expedition *expedition = &session->search->expedition;
    struct report report = agent->reported;
    report.counts = *counts;
    // An idle job takes the lock again and again, and a dead one may never give it back.
    for (int attempts = 0; attempts < 100000; attempts++) {
        if (expedition_try_lock(expedition)) {
            exchange(agent, expedition, &report);
            expedition_unlock(expedition);
            break;
        }
    }
    if (report.is_idle == agent->reported.is_idle && report.grants == agent->reported.grants &&
        clock_now() < agent->next_report)
        return;
    agent->transport->send(0, TAG_REPORT, &report, sizeof report);
    agent->reported = report;
    agent->next_report = clock_now() + REPORT_SECONDS;
}
