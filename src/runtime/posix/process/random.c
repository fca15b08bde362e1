// libc's generators. They give what they always would, unless the test has been reduced: then each
// call that is left gives what it did before the others were removed.
#include "runtime/engine/order.h"
#include "runtime/machine/libc.h"
#include "runtime/memory/locked_calls.h"
#include "runtime/trial/marks.h"

#include <stdlib.h>

static long keyed(long fresh) {
    return marks_are_kept() && !engine.muted ? (long)marks_value(SOURCE_RAND, fresh) : fresh;
}

static void enter(uintptr_t site) {
    static const char generator;
    locked_calls_enter(&generator, site);
    engine_touch((uintptr_t)&generator, ACCESS_WRITE);
}

EXPORT long random(void) {
    enter(CALLER);
    return keyed(REAL(random)());
}

EXPORT int rand(void) {
    enter(CALLER);
    return (int)keyed(REAL(random)());
}

EXPORT void srandom(unsigned seed) {
    enter(CALLER);
    REAL(srandom)(seed);
}

EXPORT_ALIAS(srand, srandom);

EXPORT int rand_r(unsigned *seed) {
    return (int)keyed(REAL(rand_r)(seed));
}
