// Sections outside a test: one lock, and the workers that pause for an object.
#include "library/native/worker.h"

enum { BUCKET_BITS = 8 };

struct pauser {
    struct worker *worker;
    const void *object;
    bool (*is_ready)(void *context);
    void *context;
    struct pauser *next;
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static THREAD_LOCAL unsigned depth;

// Those whose object the current section has written move from their bucket to `stirred`.
static struct pauser *buckets[1 << BUCKET_BITS], *stirred;

static struct pauser **bucket_of(const void *object) {
    return &buckets[(uintptr_t)object * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
}

static void push(struct pauser **list, struct pauser *pauser) {
    pauser->next = *list;
    *list = pauser;
}

void heddle_worker_hold(void) {
    if (depth++ == 0)
        pthread_mutex_lock(&lock);
}

void heddle_worker_touch(const void *object, enum heddle_access access) {
    if (!depth)
        fail_misuse(HEDDLE_MISUSE_LEAVE);
    if (access == HEDDLE_READ)
        return;
    for (struct pauser **link = bucket_of(object), *pauser; (pauser = *link);) {
        if (pauser->object == object) {
            *link = pauser->next;
            push(&stirred, pauser);
        } else {
            link = &pauser->next;
        }
    }
}

static void wake_stirred(void) {
    for (struct pauser *pauser; (pauser = stirred);) {
        stirred = pauser->next;
        if (!pauser->is_ready(pauser->context)) {
            push(bucket_of(pauser->object), pauser);
            continue;
        }
        struct worker *worker = pauser->worker;
        pthread_mutex_lock(&worker->lock);
        worker_wake(worker);
        pthread_mutex_unlock(&worker->lock);
    }
}

void heddle_worker_leave(void) {
    if (!depth)
        fail_misuse(HEDDLE_MISUSE_LEAVE);
    if (depth == 1) {
        wake_stirred();
        pthread_mutex_unlock(&lock);
    }
    depth--;
}

void heddle_worker_pause(UNUSED const char *what, const void *object, enum heddle_access access,
                         bool (*is_ready)(void *), void *context, UNUSED const void *site) {
    if (depth)
        fail_misuse(HEDDLE_MISUSE_SECTION);
    heddle_worker_hold();
    while (is_ready && !is_ready(context)) {
        struct worker *self = worker_self();
        struct pauser pauser = {self, object, is_ready, context, NULL};
        push(bucket_of(object), &pauser);
        pthread_mutex_lock(&self->lock);
        pthread_mutex_unlock(&lock);
        worker_block(self, HEDDLE_FOREVER);
        pthread_mutex_unlock(&self->lock);
        pthread_mutex_lock(&lock);
    }
    heddle_worker_touch(object, access);
}

void heddle_worker_enter(const char *what, const void *object, enum heddle_access access,
                         const void *site) {
    heddle_worker_pause(what, object, access, NULL, NULL, site);
}

// The lock orders everything.
void heddle_worker_let_go(UNUSED const void *object, UNUSED bool is_last) {
}
