// SafeStack, the hardest program in SCTBench: a lock-free list of free slots, whose bug Dmitry
// Vyukov made known. After an ABA race, two of three threads hold one slot.
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>

enum { THREADS = 3, SLOTS = 3, ROUNDS = 2, NONE = -1 };

static struct { atomic_int owner, next; } slots[SLOTS];
static atomic_int head, count;

static int pop(void) {
    while (count > 1) {
        int top = head, next = atomic_exchange(&slots[top].next, NONE), expected = top;
        if (next < 0) {
            sched_yield();
        } else if (atomic_compare_exchange_strong(&head, &expected, next)) {
            count--;
            return top;
        } else {
            atomic_exchange(&slots[top].next, next);
        }
    }
    return NONE;
}

static void push(int slot) {
    int top = head;
    do
        slots[slot].next = top;
    while (!atomic_compare_exchange_strong(&head, &top, slot));
    count++;
}

static void *borrow(void *argument) {
    int self = (int)(intptr_t)argument;
    for (int round = 0; round < ROUNDS; round++) {
        int slot;
        while ((slot = pop()) == NONE)
            sched_yield();
        slots[slot].owner = self;
        assert(slots[slot].owner == self);
        push(slot);
    }
    return NULL;
}

int main(void) {
    count = SLOTS;
    for (int slot = 0; slot < SLOTS; slot++)
        slots[slot].next = slot + 1 < SLOTS ? slot + 1 : NONE;
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, borrow, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
