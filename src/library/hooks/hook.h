// How libheddle and the runtime define what instrumented code calls. No header declares these
// functions, since only compilers call them.
#pragma once

#define HOOK(result, name, ...)                                                                    \
    __attribute__((visibility("default"))) result name(__VA_ARGS__);                               \
    result name(__VA_ARGS__)

// One that does nothing with its arguments, whatever they are, and returns 0 if anything.
#define IDLE_HOOK(name)                                                                            \
    HOOK(long, name, void) {                                                                       \
        return 0;                                                                                  \
    }

// Applies a macro to each size of access that has hooks of its own.
#define FOR_EACH_ACCESS_SIZE(apply) apply(1) apply(2) apply(4) apply(8) apply(16)
