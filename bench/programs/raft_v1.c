// Raft with five servers, after the benchmark in "Learning-Based Controlled Concurrency Testing"
// (Mukherjee, Deligiannis, Biswas and Lal, OOPSLA 2020). A candidate counts votes and not voters,
// so once it has canvassed twice, two servers can lead in one term. With -DFIXED it keeps a set.
//
// The periodic timers may never stop. The paper cuts each run short, as --max-steps 1000 does.
#include <heddle/monitor.h>

#ifndef ELECTION_COUNT
#define ELECTION_COUNT 4 // after which the election timer fires
#endif

enum { SERVERS = 5, MAJORITY = SERVERS / 2 + 1, COMMANDS = 5, MAX_LOG = 16, NOBODY = -1 };

struct entry {
    int term, command;
};

struct log {
    int length;
    struct entry entries[MAX_LOG + 1]; // from 1; entry 0 has term 0
};

struct cluster {
    heddle_id servers[SERVERS];
};

HEDDLE_MESSAGE(ConfigureServer, int index; struct cluster cluster;);
HEDDLE_MESSAGE(Configure, );
HEDDLE_MESSAGE(Request, heddle_id client; int command;);
HEDDLE_MESSAGE(Redirect, Request request;);
HEDDLE_MESSAGE(Response, );
HEDDLE_MESSAGE(Elected, int term;);
HEDDLE_MESSAGE(ShutDown, );
HEDDLE_MESSAGE(Start, );
HEDDLE_MESSAGE(Tick, );
HEDDLE_MESSAGE(ElectionTimeout, );
HEDDLE_MESSAGE(PeriodicTimeout, );
HEDDLE_MESSAGE(VoteRequest, int term, candidate, last_index, last_term;);
HEDDLE_MESSAGE(Vote, int term, voter; bool granted;); // only the fix looks at the voter
// It appends the entries of `log` that follow `previous`.
HEDDLE_MESSAGE(Append, int term, leader, previous, commit; heddle_id client; struct log log;);
HEDDLE_MESSAGE(Appended, int term, server; bool succeeded; heddle_id client;);

// The monitor

enum { WATCHING, TERMS = 1024 };

struct terms {
    uint64_t led[TERMS / 64]; // a bit for each term; later ones go unchecked
};

static void check_term(struct terms *self, const Elected *elected) {
    int term = elected->term;
    if (term >= TERMS)
        return;
    HEDDLE_ASSERT(!(self->led[term / 64] >> term % 64 & 1), "two leaders in term %d", term);
    self->led[term / 64] |= UINT64_C(1) << term % 64;
}

HEDDLE_MONITOR(OneLeader, struct terms, HEDDLE_STATE(WATCHING), HEDDLE_ON(Elected, check_term));

// The timers

struct timer {
    heddle_id server;
    int count;
};

enum { INACTIVE, ACTIVE };

static void configure_timer(struct timer *self) {
    self->server = heddle_current()->sender;
}

static void tick(struct timer *self) {
    (void)self;
    HEDDLE_SEND(heddle_self(), Tick);
}

static void election_tick(struct timer *self) {
    self->count += heddle_choose(2);
    if (self->count == ELECTION_COUNT) {
        HEDDLE_SEND(self->server, ElectionTimeout);
        self->count = 0;
    }
    if (heddle_choose(2))
        tick(self);
    else
        heddle_goto(INACTIVE);
}

static void periodic_tick(struct timer *self) {
    if (heddle_choose(2))
        HEDDLE_SEND(self->server, PeriodicTimeout);
    tick(self);
}

// clang-format off
#define TIMER(name, on_tick)                                                                       \
    HEDDLE_MACHINE(name, struct timer,                                                             \
        HEDDLE_STATE(INACTIVE),                                                                    \
            HEDDLE_DO(Configure, configure_timer),                                                 \
            HEDDLE_GOTO(Start, ACTIVE),                                                            \
            HEDDLE_IGNORE(Tick),                                                                   \
        HEDDLE_STATE(ACTIVE),                                                                      \
            HEDDLE_ENTRY(tick),                                                                    \
            HEDDLE_DO(Tick, on_tick),                                                              \
            HEDDLE_IGNORE(Start))
// clang-format on

TIMER(ElectionTimer, election_tick);
TIMER(PeriodicTimer, periodic_tick);

// A server

enum role { UNCONFIGURED, FOLLOWER, CANDIDATE, LEADER };

struct server {
    int index;
    struct cluster cluster;
    heddle_id manager, election_timer, periodic_timer;
    enum role role;
    int term, voted_for, leader, commit, applied;
    int tally;       // of votes, and then of acknowledgements
    unsigned voters; // a bit for each
    int next[SERVERS], match[SERVERS];
    Request pending; // with no client if there is none
    struct log log;
};

#define FOR_EACH_PEER(peer, self)                                                                  \
    for (int peer = 0; peer < SERVERS; peer++)                                                     \
        if (peer != (self)->index)

static int last_term(const struct log *log) {
    return log->entries[log->length].term;
}

static uint64_t mix(uint64_t hash, int value) {
    return (hash + (uint64_t)value) * 0x100000001b3;
}

static void observe(const struct server *self) {
    int fields[] = {self->leader, self->voted_for, self->term,
                    self->tally,  self->commit,    self->applied};
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        hash = mix(hash, fields[i]);
    for (int i = 1; i <= self->log.length; i++)
        hash = mix(mix(hash, self->log.entries[i].term), self->log.entries[i].command);
    heddle_observe(hash);
}

static void configure_server(struct server *self, const ConfigureServer *setup) {
    self->index = setup->index;
    self->cluster = setup->cluster;
    self->manager = heddle_current()->sender;
    self->voted_for = NOBODY;
    HEDDLE_SEND(self->election_timer = heddle_create(&ElectionTimer, NULL), Configure);
    HEDDLE_SEND(self->periodic_timer = heddle_create(&PeriodicTimer, NULL), Configure);
    heddle_goto(FOLLOWER);
}

// True if the term is new, in which case the server becomes a follower after this message.
static bool adopt_term(struct server *self, int term) {
    if (term <= self->term)
        return false;
    self->term = term;
    self->voted_for = NOBODY;
    observe(self);
    if (self->role == LEADER && self->pending.client)
        HEDDLE_SEND(self->manager, Request, self->pending.client, self->pending.command);
    if (self->role != FOLLOWER)
        heddle_goto(FOLLOWER);
    return true;
}

static void become_follower(struct server *self) {
    self->role = FOLLOWER;
    self->leader = NOBODY;
    self->tally = 0;
    observe(self);
    HEDDLE_SEND(self->election_timer, Start);
}

static void canvass(struct server *self) {
    HEDDLE_SEND(self->periodic_timer, Start);
    FOR_EACH_PEER (peer, self)
        HEDDLE_SEND(self->cluster.servers[peer], VoteRequest, self->term, self->index,
                    self->log.length, last_term(&self->log));
}

static void become_candidate(struct server *self) {
    self->role = CANDIDATE;
    self->term++;
    self->voted_for = self->index;
    self->tally = 1;
    self->voters = 0;
    observe(self);
    HEDDLE_SEND(self->election_timer, Start);
    canvass(self);
}

static void answer_vote_request(struct server *self, const VoteRequest *request) {
    adopt_term(self, request->term);
    bool granted = request->term == self->term &&
                   (self->voted_for == NOBODY || self->voted_for == request->candidate) &&
                   self->log.length <= request->last_index &&
                   last_term(&self->log) <= request->last_term;
    if (granted) {
        self->voted_for = request->candidate;
        self->leader = NOBODY;
        observe(self);
    }
    HEDDLE_SEND(heddle_current()->sender, Vote, self->term, self->index, granted);
}

static void count_vote(struct server *self, const Vote *vote) {
    if (adopt_term(self, vote->term) || self->role != CANDIDATE || vote->term != self->term ||
        !vote->granted)
        return;
#ifdef FIXED
    if (self->voters & 1U << vote->voter)
        return;
    self->voters |= 1U << vote->voter;
#endif
    if (++self->tally >= MAJORITY) {
        self->tally = 0;
        heddle_goto(LEADER);
    }
    observe(self);
}

static void send_entries(const struct server *self, int peer, heddle_id client) {
    HEDDLE_SEND(self->cluster.servers[peer], Append, self->term, self->index, self->next[peer] - 1,
                self->commit, client, self->log);
}

static void become_leader(struct server *self) {
    self->role = LEADER;
    HEDDLE_NOTIFY(OneLeader, Elected, self->term);
    HEDDLE_SEND(self->manager, Elected, self->term);
    FOR_EACH_PEER (peer, self) {
        self->next[peer] = self->log.length + 1;
        self->match[peer] = 0;
        send_entries(self, peer, 0);
    }
}

static void redirect(struct server *self, const Request *request) {
    if (self->leader == NOBODY)
        HEDDLE_SEND(self->manager, Redirect, *request);
    else
        HEDDLE_SEND(self->cluster.servers[self->leader], Request, request->client,
                    request->command);
}

static void replicate(struct server *self, const Request *request) {
    self->pending = *request;
    if (self->log.length < MAX_LOG)
        self->log.entries[++self->log.length] = (struct entry){self->term, request->command};
    self->tally = 1;
    observe(self);
    FOR_EACH_PEER (peer, self)
        if (self->next[peer] <= self->log.length)
            send_entries(self, peer, request->client);
}

static bool append(struct server *self, const Append *request) {
    struct log *log = &self->log;
    const struct entry *entries = request->log.entries;
    if (request->term < self->term || request->previous > log->length ||
        log->entries[request->previous].term != entries[request->previous].term)
        return false;
    for (int i = request->previous + 1; i <= request->log.length; i++)
        if (i > log->length || log->entries[i].term != entries[i].term)
            log->entries[log->length = i] = entries[i];
    if (request->commit > self->commit)
        self->commit = request->commit < log->length ? request->commit : log->length;
    self->applied += self->applied < self->commit;
    self->leader = request->leader;
    observe(self);
    return true;
}

static void answer_append(struct server *self, const Append *request) {
    if (!adopt_term(self, request->term) && self->role == LEADER)
        return;
    bool succeeded = append(self, request);
    HEDDLE_SEND(heddle_current()->sender, Appended, self->term, self->index, succeeded,
                request->client);
}

static void count_append(struct server *self, const Appended *reply) {
    if (adopt_term(self, reply->term) || self->role != LEADER || reply->term != self->term)
        return;
    int peer = reply->server;
    if (!reply->succeeded) {
        self->next[peer] -= self->next[peer] > 1;
        send_entries(self, peer, reply->client);
        return;
    }
    self->match[peer] = self->log.length;
    self->next[peer] = self->log.length + 1;
    bool is_done = ++self->tally >= MAJORITY && reply->client;
    if (is_done) {
        if (self->match[peer] > self->commit && last_term(&self->log) == self->term)
            self->commit = self->match[peer];
        self->tally = 0;
        self->pending.client = 0;
    }
    observe(self);
    if (is_done)
        HEDDLE_SEND(reply->client, Response);
}

static void shut_down_server(struct server *self) {
    HEDDLE_SEND(self->election_timer, HeddleHalt);
    HEDDLE_SEND(self->periodic_timer, HeddleHalt);
    heddle_halt();
}

// clang-format off
HEDDLE_MACHINE(Server, struct server,
    HEDDLE_ON(VoteRequest, answer_vote_request),
    HEDDLE_ON(Vote, count_vote),
    HEDDLE_ON(Append, answer_append),
    HEDDLE_ON(Appended, count_append),
    HEDDLE_ON(Request, redirect),
    HEDDLE_DO(ShutDown, shut_down_server),
    HEDDLE_STATE(UNCONFIGURED),
        HEDDLE_ON(ConfigureServer, configure_server),
        HEDDLE_DEFER(VoteRequest),
        HEDDLE_DEFER(Append),
    HEDDLE_STATE(FOLLOWER),
        HEDDLE_ENTRY(become_follower),
        HEDDLE_GOTO(ElectionTimeout, CANDIDATE),
        HEDDLE_IGNORE(PeriodicTimeout),
    HEDDLE_STATE(CANDIDATE),
        HEDDLE_ENTRY(become_candidate),
        HEDDLE_GOTO(ElectionTimeout, CANDIDATE),
        HEDDLE_DO(PeriodicTimeout, canvass),
    HEDDLE_STATE(LEADER),
        HEDDLE_ENTRY(become_leader),
        HEDDLE_ON(Request, replicate),
        HEDDLE_IGNORE(ElectionTimeout),
        HEDDLE_IGNORE(PeriodicTimeout));
// clang-format on

// The client, whose data is its manager

enum { ASKING };

static void ask(heddle_id *manager) {
    *manager = heddle_current()->sender;
    int command = heddle_choose(COMMANDS);
    HEDDLE_SEND(*manager, Request, heddle_self(), command);
}

static void leave(heddle_id *manager) {
    HEDDLE_SEND(*manager, ShutDown);
    heddle_halt();
}

// clang-format off
HEDDLE_MACHINE(Client, heddle_id,
    HEDDLE_STATE(ASKING),
        HEDDLE_DO(Configure, ask),
        HEDDLE_DO(Response, leave));
// clang-format on

// The manager

struct manager {
    struct cluster cluster;
    heddle_id leader;
    int term;
};

enum { UNAVAILABLE, AVAILABLE };

static void build_cluster(struct manager *self) {
    for (int i = 0; i < SERVERS; i++)
        self->cluster.servers[i] = heddle_create(&Server, NULL);
    heddle_id client = heddle_create(&Client, NULL);
    for (int i = 0; i < SERVERS; i++)
        HEDDLE_SEND(self->cluster.servers[i], ConfigureServer, i, self->cluster);
    HEDDLE_SEND(client, Configure);
}

static void note_leader(struct manager *self, const Elected *elected) {
    if (elected->term > self->term) {
        self->leader = heddle_current()->sender;
        self->term = elected->term;
        heddle_observe(mix(self->leader, self->term));
    }
    heddle_goto(AVAILABLE);
}

static void forward(struct manager *self, const Request *request) {
    HEDDLE_SEND(self->leader, Request, request->client, request->command);
}

static void retry(struct manager *self, const Redirect *redirected) {
    (void)self;
    HEDDLE_SEND(heddle_self(), Request, redirected->request.client, redirected->request.command);
}

static void shut_down_cluster(struct manager *self) {
    for (int i = 0; i < SERVERS; i++)
        HEDDLE_SEND(self->cluster.servers[i], ShutDown);
    heddle_halt();
}

// clang-format off
HEDDLE_MACHINE(Manager, struct manager,
    HEDDLE_ON(Elected, note_leader),
    HEDDLE_STATE(UNAVAILABLE),
        HEDDLE_ENTRY(build_cluster),
        HEDDLE_DEFER(Request),
    HEDDLE_STATE(AVAILABLE),
        HEDDLE_ON(Request, forward),
        HEDDLE_ON(Redirect, retry),
        HEDDLE_DO(ShutDown, shut_down_cluster));
// clang-format on

int main(void) {
    heddle_create(&Manager, NULL);
    return 0;
}
