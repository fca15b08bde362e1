// threads: 2
// operations: 2
// Nothing keeps two appends from writing the same slot.
#include "stress.h"

static atomic_int items[THREADS * CALLS], size, appended;

static void append(int item) {
    int index = size;
    items[index] = item;
    size = index + 1;
    appended++;
}

static int first(void) {
    return size ? items[0] : -1;
}

static void call(void) {
    if (heddle_choose(2))
        HEDDLE_OP("append") {
            append((int)heddle_choose(10));
        }
    else
        HEDDLE_OP("first") {
            first();
        }
}

static void check(void) {
    assert(size == appended);
}
