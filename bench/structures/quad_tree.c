// threads: 2
// operations: 4
// A leaf holds two points, and is split outside the lock. Two more points can split it twice, and
// the second set of children replaces the first.
#include "stress.h"

enum { LEAF_POINTS = 2, DEPTH = 3 };

// A point is its quadrant at each level, two bits for each.
struct node {
    int count;
    uint32_t points[LEAF_POINTS];
    struct node *children;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct node root;
static int inserted;

// Gives the leaf for a point, having stored the point there if there was room.
static struct node *place(struct node *node, uint32_t point, int *level, bool *is_stored) {
    for (; node->children; ++*level)
        node = &node->children[point >> 2 * *level & 3];
    *is_stored = node->count < LEAF_POINTS || *level == DEPTH;
    if (*is_stored)
        node->points[node->count++ % LEAF_POINTS] = point;
    return node;
}

static void insert(uint32_t point) {
    for (bool is_stored = false; !is_stored;) {
        int level = 0;
        struct node *leaf = NULL;
        SYNCHRONIZED(&lock) {
            leaf = place(&root, point, &level, &is_stored);
            inserted += is_stored;
        }
        if (is_stored)
            return;
        struct node *children = calloc(4, sizeof *children);
        for (int i = 0; i < LEAF_POINTS; i++) {
            struct node *child = &children[leaf->points[i] >> 2 * level & 3];
            child->points[child->count++] = leaf->points[i];
        }
        SYNCHRONIZED(&lock) {
            leaf->children = children;
        }
    }
}

static int count(const struct node *node) {
    int total = node->children ? 0 : node->count;
    for (int i = 0; node->children && i < 4; i++)
        total += count(&node->children[i]);
    return total;
}

static void call(void) {
    HEDDLE_OP("insert") {
        insert(heddle_choose(1 << 2 * DEPTH));
    }
}

static void check(void) {
    assert(count(&root) == inserted);
}
