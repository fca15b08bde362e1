// libc's generators. They give what they always would, unless the test has been reduced: then each
// call that is left gives what it did before the others were removed.
#include "runtime/engine/order.h"
#include "runtime/machine/libc.h"
#include "runtime/trial/marks.h"

#include <stdlib.h>

static long keyed(long fresh) {
    return marks_are_kept() && !engine.muted ? (long)marks_value(SOURCE_RAND, fresh) : fresh;
}

EXPORT long random(void) {
    static const char generator;
    engine_touch((uintptr_t)&generator, ACCESS_WRITE);
    return keyed(REAL(random)());
}

EXPORT int rand(void) {
    return (int)random();
}

EXPORT int rand_r(unsigned *seed) {
    return (int)keyed(REAL(rand_r)(seed));
}
