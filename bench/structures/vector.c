// threads: 2
// operations: 4
// Reading the last two elements takes the size and the elements in two critical sections.
#include "stress.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int items[THREADS * CALLS], size;

static int sum_last_two(void) {
    int end = 0, sum = 0;
    SYNCHRONIZED(&lock) {
        end = size;
    }
    SYNCHRONIZED(&lock) {
        for (int i = end - 2; i >= 0 && i < end; i++) {
            assert(i < size);
            sum += items[i];
        }
    }
    return sum;
}

static void add(int item) {
    SYNCHRONIZED(&lock) {
        items[size++] = item;
    }
}

static void remove_last(void) {
    SYNCHRONIZED(&lock) {
        size -= size > 0;
    }
}

static void call(void) {
    uint32_t kind = heddle_choose(3);
    if (kind == 0)
        HEDDLE_OP("add") {
            add((int)heddle_choose(10));
        }
    else if (kind == 1)
        HEDDLE_OP("remove last") {
            remove_last();
        }
    else
        HEDDLE_OP("sum last two") {
            sum_last_two();
        }
}

static void check(void) {
}
