// Lookup in a Chord ring of five nodes, after the benchmark in "Learning-Based Controlled
// Concurrency Testing" (Mukherjee, Deligiannis, Biswas and Lal, OOPSLA 2020). The client may ask
// for a key that nobody owns, which node 0 would forward to itself. It takes 36 equal coins in a
// row to pick that key. With -DFIXED the client does not know of it.
#include <heddle/monitor.h>

enum { RING = 32, NODES = 5, FINGERS = 5, OWNED_KEYS = 36 };

static const int node_ids[NODES] = {0, 1, 3, 5, 7};

static const int keys[] = {
    1,   2,   4,   6,   9,   11,  13,  22,  27,  29,  33,  38,  45,  53,  67,  72,  81,  95,
    101, 102, 104, 106, 109, 111, 113, 122, 127, 129, 133, 138, 145, 153, 167, 172, 181, 195,
#ifndef FIXED
    17,
#endif
};

struct ring {
    heddle_id nodes[NODES];
};

HEDDLE_MESSAGE(Configure, int index; struct ring ring;);
HEDDLE_MESSAGE(Lookup, int key; heddle_id client;);
HEDDLE_MESSAGE(Found, heddle_id node;);
HEDDLE_MESSAGE(AskId, );
HEDDLE_MESSAGE(Id, int id;);
HEDDLE_MESSAGE(Requested, );
HEDDLE_MESSAGE(Answered, );

enum { ANSWERED, REQUESTED };

// clang-format off
HEDDLE_MONITOR(EveryLookupIsAnswered, char,
    HEDDLE_THRESHOLD(500),
    HEDDLE_COLD_STATE(ANSWERED), HEDDLE_GOTO(Requested, REQUESTED),
    HEDDLE_HOT_STATE(REQUESTED), HEDDLE_GOTO(Answered, ANSWERED));
// clang-format on

// The index of the first node that is not below a key, or else of node 0.
static int successor(int key) {
    for (int i = 0; i < NODES; i++)
        if (node_ids[i] >= key)
            return i;
    return 0;
}

// A node

struct finger {
    int start, end;
    heddle_id target;
};

struct node {
    int index;
    struct finger fingers[FINGERS];
};

enum { UNCONFIGURED, SERVING };

static void configure(struct node *self, const Configure *setup) {
    self->index = setup->index;
    for (int j = 0; j < FINGERS; j++) {
        int id = node_ids[self->index], start = (id + (1 << j)) % RING;
        self->fingers[j] =
            (struct finger){start, (id + (2 << j)) % RING, setup->ring.nodes[successor(start)]};
    }
    heddle_observe(self->index + 1); // which stands for its set of keys
    heddle_goto(SERVING);
}

static bool owns(const struct node *self, int key) {
    for (int i = 0; i < OWNED_KEYS; i++)
        if (keys[i] == key)
            return successor(key) == self->index;
    return false;
}

// The node that has a key, if this one can tell.
static heddle_id resolve(const struct node *self, int key) {
    if (owns(self, key))
        return heddle_self();
    for (int j = 0; j < FINGERS; j++)
        if (self->fingers[j].start == key)
            return self->fingers[j].target;
    return key == node_ids[self->index] ? self->fingers[0].target : 0;
}

static bool covers(const struct finger *finger, int key) {
    bool from_start = key >= finger->start, before_end = key < finger->end;
    return finger->start > finger->end ? from_start || before_end : from_start && before_end;
}

static heddle_id next_hop(const struct node *self, int key) {
    const struct finger *finger = &self->fingers[0];
    for (int j = 0; j < FINGERS; j++)
        if (covers(&self->fingers[j], key))
            finger = &self->fingers[j];
    if (finger->target != heddle_self())
        return finger->target;
    for (int j = 0; j < FINGERS; j++) {
        if (self->fingers[j].end == finger->start || self->fingers[j].end == finger->start - 1) {
            finger = &self->fingers[j];
            break;
        }
    }
    HEDDLE_ASSERT(finger->target != heddle_self(), "node %d cannot locate the successor of %d",
                  node_ids[self->index], key);
    return finger->target;
}

static void look_up(struct node *self, const Lookup *lookup) {
    heddle_id owner = resolve(self, lookup->key);
    if (owner)
        HEDDLE_SEND(lookup->client, Found, owner);
    else
        HEDDLE_SEND(next_hop(self, lookup->key), Lookup, lookup->key, lookup->client);
}

static void tell_id(struct node *self) {
    HEDDLE_SEND(heddle_current()->sender, Id, node_ids[self->index]);
}

// clang-format off
HEDDLE_MACHINE(Node, struct node,
    HEDDLE_STATE(UNCONFIGURED),
        HEDDLE_ON(Configure, configure),
        HEDDLE_DEFER(Lookup),
        HEDDLE_DEFER(AskId),
    HEDDLE_STATE(SERVING),
        HEDDLE_ON(Lookup, look_up),
        HEDDLE_DO(AskId, tell_id));
// clang-format on

// The client, whose data is its manager

enum { QUERYING };

static void query(heddle_id *manager) {
    size_t i = 0;
    while (!heddle_choose(2))
        i = (i + 1) % (sizeof keys / sizeof *keys);
    HEDDLE_SEND(*manager, Lookup, keys[i], heddle_self());
    HEDDLE_NOTIFY(EveryLookupIsAnswered, Requested);
}

static void take_answer(heddle_id *manager, const Found *answer) {
    (void)manager;
    HEDDLE_NOTIFY(EveryLookupIsAnswered, Answered);
    HEDDLE_SEND(answer->node, AskId);
}

// clang-format off
HEDDLE_MACHINE(Client, heddle_id,
    HEDDLE_STATE(QUERYING),
        HEDDLE_ENTRY(query),
        HEDDLE_ON(Found, take_answer),
        HEDDLE_IGNORE(Id));
// clang-format on

// The manager

enum { MANAGING };

static void build_ring(struct ring *self) {
    for (int i = 0; i < NODES; i++)
        self->nodes[i] = heddle_create(&Node, NULL);
    for (int i = 0; i < NODES; i++)
        HEDDLE_SEND(self->nodes[i], Configure, i, *self);
    heddle_create(&Client, &(heddle_id){heddle_self()});
}

static void forward(struct ring *self, const Lookup *lookup) {
    HEDDLE_SEND(self->nodes[0], Lookup, lookup->key, lookup->client);
}

// clang-format off
HEDDLE_MACHINE(Manager, struct ring,
    HEDDLE_STATE(MANAGING),
        HEDDLE_ENTRY(build_ring),
        HEDDLE_ON(Lookup, forward));
// clang-format on

int main(void) {
    heddle_create(&Manager, NULL);
    return 0;
}
