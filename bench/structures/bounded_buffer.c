// threads: 2
// operations: 3
// A put checks for room before it takes the lock. The buffer has two slots.
#include "stress.h"

enum { SLOTS = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int slots[SLOTS], head;
static atomic_int count;

static void put(int item) {
    if (count == SLOTS)
        return;
    SYNCHRONIZED(&lock) {
        assert(count < SLOTS);
        slots[(head + count++) % SLOTS] = item;
    }
}

static int take(void) {
    int item = -1;
    SYNCHRONIZED(&lock) {
        if (count > 0) {
            item = slots[head++ % SLOTS];
            count--;
        }
    }
    return item;
}

static void call(void) {
    if (heddle_choose(2))
        HEDDLE_OP("put") {
            put((int)heddle_choose(10));
        }
    else
        HEDDLE_OP("take") {
            take();
        }
}

static void check(void) {
}
