// threads: 2
// operations: 2
// An insertion links its node with a store where it needs a compare-and-swap.
#include "stress.h"

enum { KEYS = 64 };

typedef _Atomic(struct node *) edge;

struct node {
    uint32_t key;
    edge children[2];
};

static edge root;
static atomic_int inserted;

static edge *find(uint32_t key) {
    edge *place = &root;
    for (struct node *node; (node = *place) && node->key != key;)
        place = &node->children[key > node->key];
    return place;
}

static void insert(uint32_t key) {
    edge *place = find(key);
    if (*place)
        return;
    struct node *node = calloc(1, sizeof *node);
    node->key = key;
    *place = node;
    inserted++;
}

static int count(const struct node *node) {
    return node ? 1 + count(node->children[0]) + count(node->children[1]) : 0;
}

static void call(void) {
    if (heddle_choose(2))
        HEDDLE_OP("insert") {
            insert(heddle_choose(KEYS));
        }
    else
        HEDDLE_OP("find") {
            find(heddle_choose(KEYS));
        }
}

static void check(void) {
    assert(count(root) == inserted);
}
