#include "library/native/inbox.h"

static bool fits(const struct heddle_pattern *pattern, const struct heddle_message *message) {
    return heddle_pattern_admits(pattern, message->type, message->key) &&
           (!pattern->guard || message->type->is_urgent ||
            pattern->guard(message, pattern->context));
}

struct heddle_message *inbox_take(struct worker *worker, const struct heddle_pattern *pattern) {
    struct heddle_message **link = &worker->inbox, *message;
    while ((message = *link) && !fits(pattern, message))
        link = &message->next_;
    if (message && !(*link = message->next_))
        worker->inbox_end = link;
    return message;
}

void heddle_worker_send(heddle_id to, struct heddle_message *message, UNUSED const void *site) {
    struct worker *worker = worker_lock(to);
    if (!worker) {
        heddle_message_free(message);
        return;
    }
    if (worker->pattern && fits(worker->pattern, message)) {
        worker->delivery = message;
        worker_wake(worker);
    } else {
        message->next_ = NULL;
        *worker->inbox_end = message;
        worker->inbox_end = &message->next_;
    }
    pthread_mutex_unlock(&worker->lock);
}

struct heddle_message *heddle_worker_receive(const struct heddle_pattern *pattern, uint64_t timeout,
                                             UNUSED const void *site) {
    struct worker *self = worker_self();
    pthread_mutex_lock(&self->lock);
    struct heddle_message *message = inbox_take(self, pattern);
    if (!message && timeout) {
        self->pattern = pattern;
        self->delivery = NULL;
        worker_block(self, clock_after(timeout));
        message = self->delivery;
    }
    pthread_mutex_unlock(&self->lock);
    return message;
}
