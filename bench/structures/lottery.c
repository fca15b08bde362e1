// threads: 2
// operations: 2
// A number is seen to be free and claimed in two steps, so two players can draw the same one.
#include "stress.h"

enum { NUMBERS = 16 };

static atomic_int holders[NUMBERS];

static void draw(int number) {
    if (holders[number] == 0) {
        int others = holders[number]++;
        assert(others == 0);
    }
}

static void call(void) {
    if (rand() % 2)
        HEDDLE_OP("draw") {
            draw(rand() % NUMBERS);
        }
    else
        HEDDLE_OP("give back") {
            holders[rand() % NUMBERS] = 0;
        }
}

static void check(void) {
}
