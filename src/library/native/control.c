// What tells a test's scheduler something, for a program that is not under test.
#include "library/base.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

uint32_t heddle_choose(uint32_t count) {
    return arc4random_uniform(count);
}

uint32_t heddle_choose_fault(UNUSED uint32_t count) {
    return 0;
}

void heddle_observe(UNUSED uint64_t value) {
}

void heddle_yield(void) {
    sched_yield();
}

bool heddle_op_begin(UNUSED const char *name) {
    return true;
}

void heddle_op_end(void) {
}

bool heddle_no_switch_begin(void) {
    return true;
}

void heddle_no_switch_end(void) {
}

void heddle_worker_fail(UNUSED enum heddle_failure kind, const char *file, int line,
                        const char *message) {
    if (file)
        fprintf(stderr, "heddle: %s:%d: %s\n", file, line, message);
    else
        fprintf(stderr, "heddle: %s\n", message);
    abort();
}

void heddle_worker_show_state(UNUSED const char *state) {
}

void heddle_worker_show_monitor(UNUSED const struct heddle_monitor_state *state) {
}

uint64_t *heddle_worker_observe_for(UNUSED uint64_t *share) {
    return NULL;
}

enum heddle_coverage heddle_worker_cover(UNUSED const struct heddle_feature *feature,
                                         UNUSED uint32_t count) {
    return HEDDLE_COVERAGE_OFF;
}
