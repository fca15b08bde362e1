// threads: 2
// operations: 5
// A lock-free stack whose nodes are reused. While one pop of A waits, A is popped, and B and A are
// pushed; the first pop then succeeds and loses B.
#include "stress.h"

enum { NODES = 4 };

static struct node {
    _Atomic(struct node *) next;
    atomic_bool is_used;
} nodes[NODES];

static _Atomic(struct node *) top;

static void push(struct node *node) {
    if (atomic_exchange(&node->is_used, true))
        return;
    struct node *next = top;
    do
        node->next = next;
    while (!atomic_compare_exchange_strong(&top, &next, node));
}

static void pop(void) {
    struct node *node = top;
    while (node && !atomic_compare_exchange_strong(&top, &node, node->next))
        continue;
    if (node)
        node->is_used = false;
}

static void call(void) {
    if (heddle_choose(2))
        HEDDLE_OP("push") {
            push(&nodes[heddle_choose(NODES)]);
        }
    else
        HEDDLE_OP("pop") {
            pop();
        }
}

static void check(void) {
    int missing = 0;
    for (int i = 0; i < NODES; i++)
        missing += nodes[i].is_used;
    for (struct node *node = top; node && missing >= 0; node = node->next)
        missing--;
    assert(missing == 0);
}
