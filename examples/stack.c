// A generated test. Pop reads the top in one critical section and removes it in another, so two
// pops can return the same value.
//
//     heddle test examples/stack.c
//     heddle minimize heddle-out/stack-1.trace
#include <heddle/linearizability.h>
#include <pthread.h>
#include <stdlib.h>

struct stack {
    pthread_mutex_t lock;
    int size;
    int64_t items[16];
};

static void *create(void) {
    struct stack *stack = calloc(1, sizeof *stack);
    pthread_mutex_init(&stack->lock, NULL);
    return stack;
}

static int64_t push(void *object, int64_t item) {
    struct stack *stack = object;
    pthread_mutex_lock(&stack->lock);
    stack->items[stack->size++] = item;
    pthread_mutex_unlock(&stack->lock);
    return HEDDLE_NO_RESULT;
}

static int64_t pop(void *object, int64_t unused) {
    (void)unused;
    struct stack *stack = object;
    pthread_mutex_lock(&stack->lock);
    int64_t item = stack->size ? stack->items[stack->size - 1] : 0;
#ifndef FIXED
    pthread_mutex_unlock(&stack->lock);
    pthread_mutex_lock(&stack->lock);
#endif
    stack->size -= item && stack->size;
    pthread_mutex_unlock(&stack->lock);
    return item;
}

int main(void) {
    static const struct heddle_operation operations[] = {{"push", push, 3}, {"pop", pop, 0}, {0}};
    struct heddle_structure stack = {.create = create, .destroy = free, .operations = operations};
    HEDDLE_CHECK_LINEARIZABLE(&stack);
    return 0;
}
