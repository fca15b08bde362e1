// A reduced test: what is removed, a run of it that fails, and one that passes.
#pragma once

#include "tool/minimize/schedule.h"

// Reference counted, since a search keeps several and goes back to earlier ones.
struct test_case {
    struct schedule *failing, *passing; // the second is NULL if the original never passed

    // What is left, as the removals that would take it away, in the order of the program. Either
    // run may reach threads and operations that the other does not.
    GArray *threads;       // each a whole thread
    GArray *workloads;     // each all the operations of one worker
    GArray *operations;    // each a single one
    uint32_t busy_threads; // those that have not lost all their operations
};

struct test_case *test_case_new(struct schedule *failing, struct schedule *passing);
struct test_case *test_case_ref(struct test_case *test);
void test_case_unref(struct test_case *test);
DEFINE_SCOPED(test_case, test_case_unref)

// By busy threads, then operations, then idle threads.
bool test_case_is_smaller(const struct test_case *a, const struct test_case *b);
