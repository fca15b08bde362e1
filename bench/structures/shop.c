// threads: 2
// operations: 101
// A delivery checks for room and stocks the shelf in two critical sections. The shelf holds 100.
#include "stress.h"

enum { ROOM = 100 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int stock;

static void deliver(void) {
    bool has_room = false;
    SYNCHRONIZED(&lock) {
        has_room = stock < ROOM;
    }
    SYNCHRONIZED(&lock) {
        stock += has_room;
        assert(stock <= ROOM);
    }
}

static void buy(void) {
    SYNCHRONIZED(&lock) {
        stock -= stock > 0;
    }
}

static void call(void) {
    if (heddle_choose(4))
        HEDDLE_OP("deliver") {
            deliver();
        }
    else
        HEDDLE_OP("buy") {
            buy();
        }
}

static void check(void) {
}
