#include "library/native/worker.h"

#include "library/native/inbox.h"
#include "library/native/slots.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    TURNS = 64,               // that a worker takes before others in the queue have theirs
    LONGEST_SPIN_PAUSE = 255, // in waits
};

static THREAD_LOCAL struct worker *current;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t adoption;

struct worker *worker_lock(heddle_id id) {
    struct worker *worker = slots_find(id);
    if (!worker)
        return NULL;
    pthread_mutex_lock(&worker->lock);
    if (worker->id == id && !worker->is_complete)
        return worker;
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

static void set_state(struct worker *worker, enum worker_state state) {
    atomic_store_explicit(&worker->state, state, memory_order_relaxed);
}

// An answer often comes sooner than a thread can sleep and wake. A worker for which it does not
// looks less and less often.
static void spin(struct worker *self) {
    if (self->spins_to_skip) {
        self->spins_to_skip--;
        return;
    }
    pthread_mutex_unlock(&self->lock);
    for (int i = 0; i < CLOCK_SPINS && self->state == WORKER_BLOCKED; i++)
        __builtin_ia32_pause();
    pthread_mutex_lock(&self->lock);
    if (self->state != WORKER_BLOCKED)
        self->spin_pause = 0;
    else if (self->spin_pause < LONGEST_SPIN_PAUSE)
        self->spin_pause = 2 * self->spin_pause + 1;
    self->spins_to_skip = self->spin_pause;
}

void worker_block(struct worker *self, uint64_t deadline) {
    set_state(self, WORKER_BLOCKED);
    self->deadline = deadline;
    int cancellation; // the record would be left locked
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    if (self->is_created)
        pool_block(deadline == HEDDLE_FOREVER);
    spin(self);
    while (self->state == WORKER_BLOCKED && clock_wait(&self->woken, &self->lock, deadline))
        continue;
    set_state(self, WORKER_RUNNING);
    self->pattern = NULL;
    if (self->is_created)
        pool_unblock();
    pthread_setcancelstate(cancellation, NULL);
}

void worker_wake(struct worker *worker) {
    bool was_resting = worker->deadline == HEDDLE_FOREVER;
    bool has_thread = worker->state == WORKER_BLOCKED;
    set_state(worker, WORKER_RUNNING);
    worker->pattern = NULL;
    if (has_thread) {
        if (was_resting && worker->is_created)
            pool_rouse();
        pthread_cond_signal(&worker->woken);
        return;
    }
    if (!was_resting)
        clock_set_alarm(&worker->alarm, HEDDLE_FOREVER);
    pool_submit(&worker->job, was_resting);
}

static void time_out(struct alarm *alarm) {
    struct worker *worker = CONTAINER_OF(alarm, struct worker, alarm);
    pthread_mutex_lock(&worker->lock);
    if (worker->state == WORKER_IDLE && worker->deadline <= clock_after(0))
        worker_wake(worker);
    pthread_mutex_unlock(&worker->lock);
}

void heddle_worker_complete(void) {
    struct worker *self = worker_self();
    if (self->finish)
        self->finish(self->record);
    pthread_mutex_lock(&self->lock);
    struct heddle_message *unread = self->inbox;
    self->inbox = NULL;
    self->is_complete = true;
    pthread_mutex_unlock(&self->lock);
    for (struct heddle_message *message; (message = unread);) {
        unread = message->next_;
        heddle_message_free(message);
    }
}

static void retire(void *worker) {
    heddle_worker_complete();
    current = NULL;
    slots_give_back(worker);
}

// Begins the receive that heddle_worker_idle asked for. False if the worker is now idle, and so no
// longer this thread's; `*is_busy` then says whether it has a deadline.
static bool receive_next(struct worker *self, bool *is_busy) {
    pthread_mutex_lock(&self->lock);
    self->delivery = inbox_take(self, self->next_pattern);
    bool is_over = self->delivery || !self->next_timeout;
    if (!is_over) {
        set_state(self, WORKER_IDLE);
        self->pattern = self->next_pattern;
        self->deadline = clock_after(self->next_timeout);
        *is_busy = self->deadline != HEDDLE_FOREVER;
        if (*is_busy)
            clock_set_alarm(&self->alarm, self->deadline);
    }
    pthread_mutex_unlock(&self->lock);
    return is_over;
}

static void take_turn(struct worker *self) {
    void (*routine)(void *) = self->routine;
    void (*next)(void *, struct heddle_message *) = self->next;
    self->routine = NULL;
    self->next = NULL;
    if (routine)
        routine(self->argument);
    else
        next(self->argument, self->delivery);
}

static bool run(struct job *job) {
    struct worker *self = current = CONTAINER_OF(job, struct worker, job);
    bool is_busy = true, goes_on = true;
    for (int turn = 0; goes_on && turn < TURNS; turn++) {
        take_turn(self);
        if (!self->next) {
            retire(self);
            return false;
        }
        goes_on = receive_next(self, &is_busy);
    }
    current = NULL;
    if (goes_on)
        pool_submit(job, false);
    return is_busy;
}

// The pool does not survive a fork, so a child has nothing to wait for.
static void settle_at_exit(int status, void *main_thread) {
    if (status == 0 && gettid() == (intptr_t)main_thread)
        pool_settle();
}

static void prepare(void) {
    if (pthread_key_create(&adoption, retire) != 0 ||
        on_exit(settle_at_exit, (void *)(intptr_t)getpid()) != 0)
        fail_at(HEDDLE_FAILURE_CRASH, NULL, 0, "out of thread-specific keys or memory");
}

// With no routine, it is for the calling thread.
static struct worker *new_worker(void (*routine)(void *), void *argument) {
    pthread_once(&once, prepare);
    struct worker *worker = slots_take();
    worker->is_complete = false;
    worker->is_created = routine;
    set_state(worker, routine ? WORKER_NEW : WORKER_RUNNING);
    worker->deadline = HEDDLE_FOREVER;
    worker->inbox_end = &worker->inbox;
    worker->job.run = run;
    worker->routine = routine;
    worker->argument = argument;
    worker->alarm.ring = time_out;
    pthread_mutex_unlock(&worker->lock);
    return worker;
}

struct worker *worker_self(void) {
    if (!current) {
        current = new_worker(NULL, NULL);
        pthread_setspecific(adoption, current);
    }
    return current;
}

heddle_id heddle_worker_self(void) {
    return worker_self()->id;
}

heddle_id heddle_worker_create(void (*routine)(void *), void *argument,
                               UNUSED const struct heddle_worker_options *options,
                               UNUSED const void *site) {
    return new_worker(routine, argument)->id;
}

void heddle_worker_start(heddle_id id) {
    struct worker *worker = worker_lock(id);
    if (!worker || worker->state != WORKER_NEW)
        fail_misuse(HEDDLE_MISUSE_START);
    worker_wake(worker);
    pthread_mutex_unlock(&worker->lock);
}

void heddle_worker_idle(const struct heddle_pattern *pattern, uint64_t timeout,
                        void (*next)(void *, struct heddle_message *), UNUSED const void *site) {
    struct worker *self = worker_self();
    if (!self->is_created)
        fail_misuse(HEDDLE_MISUSE_IDLE);
    self->next = next;
    self->next_pattern = pattern;
    self->next_timeout = timeout;
}

void heddle_settle(void) {
    if (current && current->is_created)
        fail_misuse(HEDDLE_MISUSE_SETTLE);
    pool_settle();
}

void heddle_worker_attach(heddle_id id, void *record, void (*finish)(void *)) {
    struct worker *worker = id ? slots_find(id) : worker_self();
    worker->record = record;
    worker->finish = finish;
}

void *heddle_worker_attached(heddle_id id) {
    if (!id)
        return worker_self()->record;
    struct worker *worker = worker_lock(id);
    if (!worker)
        return NULL;
    void *record = worker->record;
    pthread_mutex_unlock(&worker->lock);
    return record;
}
