// threads: 2
// operations: 3
// A dequeue checks for a node before it takes the lock, and crashes if another has taken it since.
#include "stress.h"

struct node {
    struct node *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct node *head, **tail = &head;
static atomic_int length;

static void enqueue(void) {
    SYNCHRONIZED(&lock) {
        *tail = calloc(1, sizeof **tail);
        tail = &(*tail)->next;
        length++;
    }
}

static void dequeue(void) {
    if (length == 0)
        return;
    SYNCHRONIZED(&lock) {
        struct node *node = head;
        head = node->next;
        tail = head ? tail : &head;
        length--;
        free(node);
    }
}

static void call(void) {
    if (heddle_choose(2))
        HEDDLE_OP("enqueue") {
            enqueue();
        }
    else
        HEDDLE_OP("dequeue") {
            dequeue();
        }
}

static void check(void) {
}
