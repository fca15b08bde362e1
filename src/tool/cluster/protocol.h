// How the ranks of one search talk. Each runs jobs of its own through an *agent*, and rank 0 also
// keeps the *ledger*, with which alone the agents talk. All run the same build of heddle.
#pragma once

#include "mpi/transport.h"
#include "tool/search/summary.h"

enum tag {
    // From the ledger. A *grant* may give an idle agent work, so agents say how many they have had.
    TAG_PLAN,    // struct plan
    TAG_WANT,    // send some tasks when there are any to spare
    TAG_GRANT,   // tasks
    TAG_ADVANCE, // a grant: go on to the next level
    TAG_RESTART, // a grant: all the lessons so far
    TAG_STOP,
    TAG_FAREWELL,

    // From an agent.
    TAG_REPORT,  // struct report
    TAG_TASKS,   // a uint64_t, which is how many lessons they were made under, and then the tasks
    TAG_LESSONS, // all that it has, of which some are new
    TAG_RESULT,  // its last word: see parcel.h
};

struct report {
    struct counts counts;
    uint64_t grants;
    uintptr_t runtime_address;
    bool is_idle, has_next_level;
};

struct message {
    int from;
    enum tag tag;
    const void *bytes;
    size_t length;
};
