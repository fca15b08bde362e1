// threads: 2
// operations: 5
// The table grows when its fourth key arrives. It is copied and replaced in two critical sections,
// so a fifth key that comes between them is lost.
#include "stress.h"

enum { KEYS = 32, FIRST_CAPACITY = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t table;
static int count, capacity = FIRST_CAPACITY;

static void add(uint32_t key) {
    uint32_t copy = 0;
    SYNCHRONIZED(&lock) {
        count += !(table >> key & 1);
        table |= 1U << key;
        if (count == capacity) {
            capacity *= 2;
            copy = table;
        }
    }
    if (copy) {
        SYNCHRONIZED(&lock) {
            table = copy;
        }
    }
}

static bool contains(uint32_t key) {
    bool found = false;
    SYNCHRONIZED(&lock) {
        found = table >> key & 1;
    }
    return found;
}

static void call(void) {
    if (heddle_choose(2))
        HEDDLE_OP("add") {
            add(heddle_choose(KEYS));
        }
    else
        HEDDLE_OP("contains") {
            contains(heddle_choose(KEYS));
        }
}

static void check(void) {
    assert(__builtin_popcount(table) == count);
}
