// Single-decree Paxos with three proposers, five acceptors and a learner, after the benchmark in
// "Learning-Based Controlled Concurrency Testing" (Mukherjee, Deligiannis, Biswas and Lal, OOPSLA
// 2020). A proposer adopts the value of the lowest ballot that it hears of; with -DFIXED, the
// highest.
#include <heddle/machine.h>

enum { PROPOSERS = 3, ACCEPTORS = 5, MAJORITY = ACCEPTORS / 2 + 1, MAX_FAILURES = 2 };
enum { RUNNING };

// Each proposer has one ballot, from 1; 0 is none.
HEDDLE_MESSAGE(Propose, int ballot, value; heddle_id acceptors[ACCEPTORS], learner;);
HEDDLE_MESSAGE(Prepare, int ballot;);
HEDDLE_MESSAGE(Promise, int accepted_ballot, accepted_value;);
HEDDLE_MESSAGE(Accept, int ballot, value; heddle_id learner;);
HEDDLE_MESSAGE(Accepted, int acceptor, ballot, value;);

// The proposer

struct proposer {
    Propose task;
    int promises, adopted_ballot;
    heddle_id promisers[ACCEPTORS];
};

static void observe_proposer(const struct proposer *self) {
    heddle_observe(self->task.value << 2 | (self->task.ballot > 0) << 1 |
                   (self->promises >= MAJORITY));
}

static void propose(struct proposer *self, const Propose *task) {
    self->task = *task;
    observe_proposer(self);
    for (int i = 0; i < ACCEPTORS; i++)
        HEDDLE_SEND(task->acceptors[i], Prepare, task->ballot);
}

static bool is_better(int ballot, int adopted) {
#ifdef FIXED
    return ballot > adopted;
#else
    return ballot && (!adopted || ballot < adopted);
#endif
}

static void count_promise(struct proposer *self, const Promise *promise) {
    self->promisers[self->promises++] = heddle_current()->sender;
    if (self->promises <= MAJORITY && is_better(promise->accepted_ballot, self->adopted_ballot)) {
        self->adopted_ballot = promise->accepted_ballot;
        self->task.value = promise->accepted_value;
    }
    if (self->promises < MAJORITY)
        return;
    observe_proposer(self);
    for (int i = self->promises == MAJORITY ? 0 : self->promises - 1; i < self->promises; i++)
        HEDDLE_SEND(self->promisers[i], Accept, self->task.ballot, self->task.value,
                    self->task.learner);
}

// clang-format off
HEDDLE_MACHINE(Proposer, struct proposer,
    HEDDLE_STATE(RUNNING),
        HEDDLE_ON(Propose, propose),
        HEDDLE_ON(Promise, count_promise));
// clang-format on

// The acceptor

struct acceptor {
    int index;
    int promised, accepted_ballot, accepted_value;
};

static void observe_acceptor(const struct acceptor *self) {
    heddle_observe(self->promised << 16 | self->accepted_ballot << 8 | self->accepted_value);
}

static void prepare(struct acceptor *self, const Prepare *request) {
    if (request->ballot <= self->promised)
        return;
    self->promised = request->ballot;
    observe_acceptor(self);
    HEDDLE_SEND(heddle_current()->sender, Promise, self->accepted_ballot, self->accepted_value);
}

static void accept(struct acceptor *self, const Accept *request) {
    if (request->ballot != self->promised)
        return;
    self->accepted_ballot = request->ballot;
    self->accepted_value = request->value;
    observe_acceptor(self);
    HEDDLE_SEND(request->learner, Accepted, self->index, request->ballot, request->value);
}

// clang-format off
HEDDLE_MACHINE(Acceptor, struct acceptor,
    HEDDLE_STATE(RUNNING),
        HEDDLE_ON(Prepare, prepare),
        HEDDLE_ON(Accept, accept));
// clang-format on

// The learner

struct learner {
    int ballots[ACCEPTORS];
    int learned; // 0 until something is
};

static void learn(struct learner *self, const Accepted *notice) {
    self->ballots[notice->acceptor] = notice->ballot;
    int votes = 0;
    for (int i = 0; i < ACCEPTORS; i++)
        votes += self->ballots[i] == notice->ballot;
    if (votes < MAJORITY)
        return;
    HEDDLE_ASSERT(!self->learned || self->learned == notice->value, "learned %d after %d",
                  notice->value, self->learned);
    self->learned = notice->value;
    heddle_observe(self->learned);
}

HEDDLE_MACHINE(Learner, struct learner, HEDDLE_STATE(RUNNING), HEDDLE_ON(Accepted, learn));

// Main is the manager.
int main(void) {
    heddle_id proposers[PROPOSERS];
    Propose task = {0};
    for (int i = 0; i < PROPOSERS; i++)
        proposers[i] = heddle_create(&Proposer, NULL);
    for (int i = 0; i < ACCEPTORS; i++)
        task.acceptors[i] = heddle_create(&Acceptor, &(struct acceptor){.index = i});
    task.learner = heddle_create(&Learner, NULL);
    for (int i = 0; i < PROPOSERS; i++) {
        task.ballot = task.value = i + 1;
        struct heddle_message *message = HEDDLE_NEW(Propose);
        *HEDDLE_AS(Propose, message) = task;
        heddle_send(proposers[i], message);
    }
    for (int i = 0, failures = 0; i < ACCEPTORS; i++)
        if (heddle_choose(2) && failures++ < MAX_FAILURES)
            heddle_send_fault(task.acceptors[i], HEDDLE_NEW(HeddleHalt));
    return 0;
}
