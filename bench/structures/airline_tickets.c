// threads: 2
// operations: 101
// A sale looks for a free seat and takes it in two steps, which matters only for the last of 100.
#include "stress.h"

enum { SEATS = 100 };

static atomic_int sold;

static void call(void) {
    HEDDLE_OP("sell") {
        if (sold < SEATS)
            sold++;
    }
}

static void check(void) {
    assert(sold <= SEATS);
}
