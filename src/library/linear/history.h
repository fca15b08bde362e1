// The calls that a generated test made, and whether one order of them explains their results.
#pragma once

#include <heddle/linearizability.h>

struct call {
    uint32_t operation;
    int64_t argument, result;
    uint64_t began, returned; // by heddle_worker_begin_call and heddle_worker_end_call
};

// One worker's calls, in order.
struct lane {
    struct call *calls;
    uint32_t count;
};

// The first lane is the test's own worker's.
struct history {
    uint32_t lane_count;
    struct lane lanes[1 + HEDDLE_MAX_THREADS];
};

enum judgement { JUDGEMENT_LINEARIZABLE, JUDGEMENT_NOT_LINEARIZABLE, JUDGEMENT_UNDECIDED };

enum judgement history_judge(const struct history *history, const struct heddle_structure *model);
