// threads: 2
// operations: 2
// A flush empties the buffer in a second critical section, and so drops a write that comes between.
#include "stress.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int buffered, flushed, written;

static void flush(void) {
    SYNCHRONIZED(&lock) {
        flushed += buffered;
        buffered = 0;
    }
    SYNCHRONIZED(&lock) {
        buffered = 0;
    }
}

static void put(int bytes) {
    SYNCHRONIZED(&lock) {
        buffered += bytes;
        written += bytes;
    }
}

static void call(void) {
    if (heddle_choose(4))
        HEDDLE_OP("write") {
            put(1 + rand() % 8);
        }
    else
        HEDDLE_OP("flush") {
            flush();
        }
}

static void check(void) {
    assert(flushed + buffered == written);
}
