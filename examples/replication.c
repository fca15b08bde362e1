// The program of docs/tutorial.md. A leader must store a value on both replicas before it commits.
#include <heddle/monitor.h>

enum { REPLICAS = 2 };

HEDDLE_MESSAGE(Store, int value;);
HEDDLE_MESSAGE(Stored, int replica;);
HEDDLE_MESSAGE(Retry, );
HEDDLE_MESSAGE(Committed, );

// What must hold

struct copies {
    bool stored[REPLICAS];
};

enum { PENDING, DONE };

static void note_copy(struct copies *self, const Stored *stored) {
    self->stored[stored->replica] = true;
}

static void check_copies(struct copies *self) {
    for (int i = 0; i < REPLICAS; i++)
        HEDDLE_ASSERT(self->stored[i], "committed before replica %d had the value", i);
    heddle_goto(DONE);
}

// clang-format off
HEDDLE_MONITOR(Durable, struct copies,
    HEDDLE_ON(Stored, note_copy),
    HEDDLE_HOT_STATE(PENDING),
        HEDDLE_DO(Committed, check_copies),
    HEDDLE_COLD_STATE(DONE));
// clang-format on

// A replica

struct replica {
    int index, value;
};

static void store(struct replica *self, const Store *request) {
    self->value = request->value;
    HEDDLE_NOTIFY(Durable, Stored, self->index);
    HEDDLE_SEND(heddle_current()->sender, Stored, self->index);
}

enum { SERVING };

HEDDLE_MACHINE(Replica, struct replica, HEDDLE_STATE(SERVING), HEDDLE_ON(Store, store));

// The leader

struct leader {
    heddle_id replicas[REPLICAS];
    int answers;
};

enum { WRITING, COMMITTED };

static void write_all(struct leader *self) {
    for (int i = 0; i < REPLICAS; i++)
        HEDDLE_SEND(self->replicas[i], Store, .value = 42);
    heddle_timer_once(HEDDLE_MS(100), HEDDLE_NEW(Retry));
}

static void count(struct leader *self, const Stored *stored) {
#ifdef FIXED
    self->answers |= 1 << stored->replica;
    if (self->answers == (1 << REPLICAS) - 1)
        heddle_goto(COMMITTED);
#else
    (void)stored;
    if (++self->answers == REPLICAS)
        heddle_goto(COMMITTED);
#endif
}

static void commit(struct leader *self) {
    (void)self;
    HEDDLE_NOTIFY(Durable, Committed);
}

// clang-format off
HEDDLE_MACHINE(Leader, struct leader,
    HEDDLE_STATE(WRITING),
        HEDDLE_ENTRY(write_all),
        HEDDLE_ON(Stored, count),
        HEDDLE_GOTO(Retry, WRITING),
    HEDDLE_STATE(COMMITTED),
        HEDDLE_ENTRY(commit),
        HEDDLE_IGNORE(Stored),
        HEDDLE_IGNORE(Retry));
// clang-format on

int main(void) {
    struct leader leader = {0};
    for (int i = 0; i < REPLICAS; i++)
        leader.replicas[i] = heddle_create(&Replica, &(struct replica){.index = i});
    heddle_create(&Leader, &leader);
    return 0;
}
