// A failure detector that pings two nodes, after the benchmark in "Learning-Based Controlled
// Concurrency Testing" (Mukherjee, Deligiannis, Biswas and Lal, OOPSLA 2020). A pong does not say
// which ping it answers, so an old one keeps a lagging node alive while its backlog grows. With
// -DFIXED only an answer to the latest ping counts.
//
// The detector never stops. The paper cuts each run short, as --max-steps 200 does.
#include <heddle/monitor.h>

enum { NODES = 2, ATTEMPTS = 2, MAX_BACKLOG = 3 };

HEDDLE_MESSAGE(Register, );
HEDDLE_MESSAGE(Ping, int node; unsigned number;);
HEDDLE_MESSAGE(Pong, int node; unsigned number;);
HEDDLE_MESSAGE(Start, );
HEDDLE_MESSAGE(Cancel, );
HEDDLE_MESSAGE(Cancelled, );
HEDDLE_MESSAGE(CancelFailed, );
HEDDLE_MESSAGE(Timeout, );

// The monitor

struct backlog {
    int pings[NODES];
};

enum { COUNTING };

static void observe_backlog(const struct backlog *self) {
    heddle_observe(self->pings[0] << 8 | self->pings[1]);
}

static void count_ping(struct backlog *self, const Ping *ping) {
    int pings = ++self->pings[ping->node];
    HEDDLE_ASSERT(pings <= MAX_BACKLOG, "node %d has %d pings to answer", ping->node, pings);
    observe_backlog(self);
}

static void count_pong(struct backlog *self, const Pong *pong) {
    int pings = --self->pings[pong->node];
    HEDDLE_ASSERT(pings >= 0, "node %d answered a ping that was not sent", pong->node);
    observe_backlog(self);
}

// clang-format off
HEDDLE_MONITOR(Backlog, struct backlog,
    HEDDLE_STATE(COUNTING),
        HEDDLE_ON(Ping, count_ping),
        HEDDLE_ON(Pong, count_pong));
// clang-format on

// A node

enum { ANSWERING };

static void answer(char *self, const Ping *ping) {
    (void)self;
    HEDDLE_NOTIFY(Backlog, Pong, ping->node, ping->number);
    HEDDLE_SEND(heddle_current()->sender, Pong, ping->node, ping->number);
}

HEDDLE_MACHINE(Node, char, HEDDLE_STATE(ANSWERING), HEDDLE_ON(Ping, answer));

// The timer, whose data is its owner

enum { IDLE, ARMED };

static void refuse_cancel(heddle_id *owner) {
    HEDDLE_SEND(*owner, CancelFailed);
}

static void expire(heddle_id *owner) {
    HEDDLE_SEND(*owner, Timeout);
    heddle_goto(IDLE);
}

static void cancel(heddle_id *owner) {
    if (heddle_choose(2)) {
        HEDDLE_SEND(*owner, Cancelled);
        heddle_goto(IDLE);
    } else {
        refuse_cancel(owner);
        expire(owner);
    }
}

// clang-format off
HEDDLE_MACHINE(Timer, heddle_id,
    HEDDLE_STATE(IDLE),
        HEDDLE_GOTO(Start, ARMED),
        HEDDLE_DO(Cancel, refuse_cancel),
    HEDDLE_STATE(ARMED),
        HEDDLE_IGNORE(Start),
        HEDDLE_DO(Cancel, cancel),
        HEDDLE_DEFAULT(expire));
// clang-format on

// The detector

struct detector {
    heddle_id nodes[NODES], timer;
    unsigned alive, responded; // a bit for each node
    int attempts;
    unsigned latest[NODES]; // the number of each node's latest ping
};

enum { BASE, PINGING, CANCELLING, RESTING };

static void observe(const struct detector *self) {
    heddle_observe(self->alive << 16 | self->attempts << 8 | __builtin_popcount(self->responded));
}

static void begin(struct detector *self) {
    self->alive = (1 << NODES) - 1;
    self->timer = heddle_create(&Timer, &(heddle_id){heddle_self()});
    heddle_push(PINGING);
}

static void ping_missing(struct detector *self) {
    observe(self);
    for (int node = 0; node < NODES; node++) {
        if (self->alive & ~self->responded & 1 << node) {
            HEDDLE_NOTIFY(Backlog, Ping, node, ++self->latest[node]);
            HEDDLE_SEND(self->nodes[node], Ping, node, self->latest[node]);
        }
    }
    HEDDLE_SEND(self->timer, Start);
}

static void take_pong(struct detector *self, const Pong *pong) {
#ifdef FIXED
    if (pong->number != self->latest[pong->node])
        return;
#endif
    if (!(self->alive & 1 << pong->node))
        return;
    self->responded |= 1 << pong->node;
    observe(self);
    if (self->responded == self->alive) {
        HEDDLE_SEND(self->timer, Cancel);
        heddle_push(CANCELLING);
    }
}

static void time_out(struct detector *self) {
    if (++self->attempts < ATTEMPTS && self->responded != self->alive) {
        heddle_goto(PINGING);
    } else {
        self->alive &= self->responded;
        heddle_goto(RESTING);
    }
}

static void rest(struct detector *self) {
    self->attempts = 0;
    self->responded = 0;
    observe(self);
    HEDDLE_SEND(self->timer, Start);
}

// clang-format off
HEDDLE_MACHINE(Detector, struct detector,
    HEDDLE_STATE(BASE),
        HEDDLE_ENTRY(begin),
        HEDDLE_IGNORE(Register),
    HEDDLE_STATE(PINGING),
        HEDDLE_ENTRY(ping_missing),
        HEDDLE_ON(Pong, take_pong),
        HEDDLE_DO(Timeout, time_out),
        HEDDLE_GOTO(Cancelled, RESTING), // for CANCELLING, which this pops
    HEDDLE_STATE(CANCELLING),
        HEDDLE_DEFER(Timeout),
        HEDDLE_DEFER(Pong),
        HEDDLE_POP(CancelFailed),
    HEDDLE_STATE(RESTING),
        HEDDLE_ENTRY(rest),
        HEDDLE_IGNORE(Pong),
        HEDDLE_GOTO(Timeout, PINGING));
// clang-format on

// Main is the manager.
int main(void) {
    struct detector detector = {0};
    for (int i = 0; i < NODES; i++)
        detector.nodes[i] = heddle_create(&Node, NULL);
    HEDDLE_SEND(heddle_create(&Detector, &detector), Register);
    for (int i = 0; i < NODES; i++)
        heddle_send_fault(detector.nodes[i], HEDDLE_NEW(HeddleHalt));
    return 0;
}
