// expect: liveness
// build: instrumented
// Nobody ever notifies the monitor.
#include <heddle/monitor.h>

enum { WAITING };

HEDDLE_MONITOR(Forgotten, char, HEDDLE_HOT_STATE(WAITING));

int main(void) {
    return 0;
}
