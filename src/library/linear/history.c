// The search of Wing and Gong, "Testing and Verifying Concurrent Objects" (JPDC 1993). A C object
// cannot be copied, so to take a call back the search makes a new object and repeats the rest.
#include "library/linear/history.h"

#include "library/base.h"

#include <stdlib.h>

enum { MOST_CALLS = 1 << 21, NO_LANE = UINT8_MAX };

struct attempt {
    const struct history *history;
    const struct heddle_structure *model;
    void *object;
    bool is_stale;  // the object has had calls besides those in `order`
    uint32_t calls; // made on all objects so far
    uint32_t length;
    uint8_t *order; // the lane of each call
    uint32_t taken[1 + HEDDLE_MAX_THREADS];
};

static const struct call *next_call(const struct attempt *attempt, uint32_t lane) {
    const struct lane *own = &attempt->history->lanes[lane];
    return attempt->taken[lane] < own->count ? &own->calls[attempt->taken[lane]] : NULL;
}

// The lane whose next call returned first, but later than `after`, of those that may come next.
// Calls tend to take effect in the order of their returns, so the first order tried often fits.
static uint32_t next_candidate(const struct attempt *attempt, uint64_t after) {
    uint64_t first_return = UINT64_MAX, best_return = UINT64_MAX;
    uint32_t best = NO_LANE;
    for (uint32_t lane = 0; lane < attempt->history->lane_count; lane++) {
        const struct call *call = next_call(attempt, lane);
        if (call && call->returned < first_return)
            first_return = call->returned;
    }
    for (uint32_t lane = 0; lane < attempt->history->lane_count; lane++) {
        const struct call *call = next_call(attempt, lane);
        if (call && call->began < first_return && call->returned > after &&
            call->returned < best_return) {
            best_return = call->returned;
            best = lane;
        }
    }
    return best;
}

static bool fits(struct attempt *attempt, const struct call *call) {
    attempt->calls++;
    heddle_worker_rehearse(true);
    const struct heddle_operation *operation = &attempt->model->operations[call->operation];
    return operation->call(attempt->object, call->argument) == call->result;
}

static void discard_object(const struct attempt *attempt) {
    if (attempt->model->destroy)
        attempt->model->destroy(attempt->object);
}

static void renew_object(struct attempt *attempt) {
    discard_object(attempt);
    attempt->object = attempt->model->create();
    uint32_t repeated[1 + HEDDLE_MAX_THREADS] = {0};
    for (uint32_t i = 0; i < attempt->length; i++) {
        uint32_t lane = attempt->order[i];
        if (!fits(attempt, &attempt->history->lanes[lane].calls[repeated[lane]++]))
            fail_misuse("the same calls on a new structure gave another result, so its "
                        "linearizability cannot be checked");
    }
}

static enum judgement search(struct attempt *attempt, uint32_t total) {
    uint64_t after = 0; // when the call that was last tried in this place returned
    while (attempt->length < total) {
        if (attempt->calls > MOST_CALLS)
            return JUDGEMENT_UNDECIDED;
        uint32_t lane = next_candidate(attempt, after);
        if (lane == NO_LANE) {
            if (!attempt->length)
                return JUDGEMENT_NOT_LINEARIZABLE;
            lane = attempt->order[--attempt->length];
            attempt->taken[lane]--;
            after = next_call(attempt, lane)->returned;
            attempt->is_stale = true;
            continue;
        }
        if (attempt->is_stale)
            renew_object(attempt);
        const struct call *call = next_call(attempt, lane);
        attempt->is_stale = !fits(attempt, call);
        after = attempt->is_stale ? call->returned : 0;
        if (!attempt->is_stale) {
            attempt->order[attempt->length++] = lane;
            attempt->taken[lane]++;
        }
    }
    return JUDGEMENT_LINEARIZABLE;
}

enum judgement history_judge(const struct history *history, const struct heddle_structure *model) {
    uint32_t total = 0;
    for (uint32_t lane = 0; lane < history->lane_count; lane++)
        total += history->lanes[lane].count;
    heddle_worker_rehearse(true);
    struct attempt attempt = {history, model, model->create(), .order = allocate(total + 1)};
    enum judgement judgement = search(&attempt, total);
    discard_object(&attempt);
    heddle_worker_rehearse(false);
    free(attempt.order);
    return judgement;
}
