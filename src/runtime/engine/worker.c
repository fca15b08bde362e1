#include "runtime/engine/worker.h"

#include "runtime/engine/debugger.h"
#include "runtime/engine/queue.h"
#include "runtime/engine/story.h"
#include "runtime/machine/hash.h"
#include "runtime/machine/link.h"
#include "runtime/machine/tls.h"
#include "runtime/strategy/strategy.h"

// No seat is used twice until this many have been, so that in small programs a worker's addresses
// do not depend on when others end.
enum { FRESH_SEATS = 64 };

struct worker workers[MAX_SEATS];

static uint32_t take_seat(void) {
    if (UNLIKELY(engine.seats_used >= FRESH_SEATS)) {
        uint32_t seat = seats_next(&engine_sets.vacant, 0);
        if (seat != NO_SEAT) {
            seats_remove(&engine_sets.vacant, seat);
            return seat;
        }
        if (engine.seats_used == MAX_SEATS)
            return NO_SEAT;
        seats_width = engine.seats_used / 64 + 1;
    }
    return engine.seats_used++;
}

struct worker *worker_create(const struct fiber_request *request, void (*entry)(void),
                             uintptr_t routine, bool continues) {
    engine_commence();
    uint32_t seat = engine.created < MAX_WORKERS ? take_seat() : NO_SEAT;
    if (UNLIKELY(seat == NO_SEAT))
        return NULL;
    struct worker *worker = &workers[seat], *parent = engine.current;
    worker->fiber.seat = seat;
    worker->id = (int32_t)(plan.model.process_id + engine.created);
    if (UNLIKELY(!fiber_create(&worker->fiber, request, worker->id, entry))) {
        seats_add(&engine_sets.vacant, seat);
        return NULL;
    }
    worker->step = (struct step){.site = routine + 1, .operation = OP_START};
    worker->wake = WAKE_READY;
    worker->serial = engine.created++;
    worker->children = 0;
    worker->name = name_of_child(parent->name, ++parent->children);
    worker->chain = continues ? parent->chain : worker->name;
    worker->portrait = (struct portrait){0};
    seats_add(&engine_sets.live, seat);
    seats_add(&engine_sets.ready, seat);
    engine.live_count++;
    engine_leave_solitude();
    if (engine.strategy->worker_added)
        engine.strategy->worker_added(worker);
    if (UNLIKELY(plan.replay))
        story_add_worker(worker, routine);
    return worker;
}

void worker_begin(void) {
    tls_enter();
    if (UNLIKELY(plan.debugger))
        debugger_name_thread();
    if (UNLIKELY(engine.current->wake))
        engine_take_wake();
}

static void retire(uint32_t seat) {
    seats_remove(&engine_sets.live, seat);
    seats_remove(&engine_sets.ready, seat);
    seats_remove(&engine_sets.interrupted, seat);
    seats_remove(&engine_sets.pinned, seat);
    engine.live_count--;
}

void worker_finish(void) {
    struct worker *self = engine.current;
    retire(worker_seat(self));
    tls_remove(self->fiber.thread_pointer);
    if (UNLIKELY(plan.replay))
        story_finish_worker(self);
    engine.current = engine_pick();
    fiber_exit(&self->fiber, &engine.current->fiber);
}

void worker_release(struct worker *worker) {
    if (worker != workers) // main's stack holds the program's arguments
        seats_add(&engine_sets.vacant, worker_seat(worker));
}

struct worker *worker_find(int32_t id) {
    FOR_EACH_SEAT (seat, &engine_sets.live)
        if (workers[seat].id == id)
            return &workers[seat];
    return NULL;
}

void worker_drop_others(const struct worker *survivor) {
    FOR_EACH_SEAT (seat, &engine_sets.live) {
        struct worker *worker = &workers[seat];
        if (worker == survivor)
            continue;
        if (worker->queue)
            queue_leave(worker);
        worker->is_ready = NULL;
        seats_remove(&engine_sets.timed, seat);
        retire(seat);
    }
}
