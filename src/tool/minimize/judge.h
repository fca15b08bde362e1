// Decides whether a smaller test still shows the same bug. It must fail in the same way, and also
// pass under some other schedule if the original could: otherwise the removal is what broke it.
#pragma once

#include "tool/minimize/lab.h"
#include "tool/minimize/test_case.h"

struct judge {
    struct lab *lab;
    enum method method; // of the search for the failure
    uint32_t runs;      // the most for that search
    uint64_t effort;
    bool free_values;    // the original passes only with other values from heddle_choose
    uint64_t candidates; // judged so far
};

// The test of the lab's best run.
struct test_case *judge_original(struct judge *judge);

// The test without `count` more parts, or NULL if it does not show the bug or is no smaller.
struct test_case *judge_without(struct judge *judge, const struct test_case *test,
                                const struct removal *parts, guint count);
