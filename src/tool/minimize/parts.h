// Removes threads, and then operations, from a failing test.
#pragma once

#include "tool/minimize/lab.h"
#include "tool/minimize/test_case.h"

// The last two are the baselines of the paper that docs/shrinking.md cites.
enum reducer { REDUCER_GUIDED, REDUCER_UNCONTROLLED, REDUCER_RANDOM };

struct parts_request {
    enum reducer reducer;
    bool one_run;        // a candidate gets a single run to fail in
    uint64_t candidates; // how many REDUCER_RANDOM tries
};

struct test_size {
    uint32_t threads, operations;
};

struct parts_result {
    struct test_size before, after;
    uint64_t candidates;
    bool can_pass;
};

// Leaves the smallest test as the lab's best run.
struct parts_result parts_remove(struct lab *lab, const struct parts_request *request);
