// threads: 2
// operations: 3
// A lock-free sorted list that does not mark removed nodes, so a key inserted after one is lost.
#include "stress.h"

enum { KEYS = 8 };

typedef _Atomic(struct node *) edge;

struct node {
    uint32_t key;
    edge next;
};

static edge head;
static atomic_int size;

static edge *find(uint32_t key, struct node **found) {
    edge *place = &head;
    while ((*found = *place) && (*found)->key < key)
        place = &(*found)->next;
    return place;
}

static void insert(uint32_t key) {
    struct node *next;
    edge *place = find(key, &next);
    if (next && next->key == key)
        return;
    struct node *node = malloc(sizeof *node);
    node->key = key;
    node->next = next;
    if (atomic_compare_exchange_strong(place, &next, node))
        size++;
    else
        free(node);
}

static void erase(uint32_t key) {
    struct node *node;
    edge *place = find(key, &node);
    if (node && node->key == key && atomic_compare_exchange_strong(place, &node, node->next))
        size--;
}

static void call(void) {
    if (heddle_choose(2))
        HEDDLE_OP("insert") {
            insert(heddle_choose(KEYS));
        }
    else
        HEDDLE_OP("erase") {
            erase(heddle_choose(KEYS));
        }
}

static void check(void) {
    int length = 0;
    for (struct node *node = head; node; node = node->next)
        length++;
    assert(length == size);
}
