// How a run ended, and what weakens that verdict.
#pragma once

#include "channel/plan.h"

enum failure_kind {
#define FAILURE(id, name) FAILURE_##id,
#include "channel/failures.def"
#undef FAILURE
    FAILURE_KIND_COUNT
};

enum caveat_kind {
#define CAVEAT(id, text) CAVEAT_##id,
#include "channel/caveats.def"
#undef CAVEAT
    CAVEAT_KIND_COUNT
};

// Innermost first, without the runtime's own frames. Every frame is a return address; for a fault
// or a preemption, the first is the instruction's address plus one. So look up `frame - 1`.
struct stack {
    uint32_t depth;
    uintptr_t frames[MAX_FRAMES];
};

// The first module is the executable.
struct module {
    uintptr_t bias, begin, end;
    char path[PATH_BYTES];
};

struct caveat {
    bool raised;
    char detail[128]; // may be empty
    struct stack stack;
};

enum ending {
    ENDING_PASSED,
    ENDING_FAILED,
    ENDING_CUT,       // by the step limit
    ENDING_ABANDONED, // cut for another reason, which a caveat gives
    ENDING_DIVERGED,  // a replay: cue number `choice_count` does not fit, and `message` says why
    ENDING_DISCARDED, // an exhaustive search had no use for it, so it does not count
    ENDING_RUNNING,
};

// How a job's latest run ended. Only `ending` and `choice_count` are set for one that passed.
struct outcome {
    enum ending ending;
    uint64_t choice_count;
    struct model model; // as it was in this run
    enum failure_kind kind;
    uint64_t signature; // equal for failures of the same kind at the same place
    int32_t worker;     // the serial number of the worker that failed, or NO_WORKER
    int32_t status;     // the exit status or the signal
    uint32_t line;      // with `file`, where an assertion says that it is; otherwise 0
    char file[PATH_BYTES];
    char message[MESSAGE_BYTES];
    struct stack stack;
};
