// What a generated test needs of the scheduler, for a program that is not under test.
#include "library/base.h"

#include <stdatomic.h>
#include <stdio.h>

static _Atomic uint64_t moments;

uint64_t heddle_worker_begin_call(UNUSED const struct heddle_operation *operation,
                                  UNUSED int64_t argument) {
    return ++moments;
}

uint64_t heddle_worker_end_call(UNUSED const struct heddle_operation *operation,
                                UNUSED int64_t result) {
    return ++moments;
}

void heddle_worker_rehearse(UNUSED bool begins) {
}

void heddle_worker_leave_undecided(void) {
    fputs("heddle: a history had too many orders for its linearizability to be decided\n", stderr);
}
