// long_failure ROUNDS: two threads each push that many blocks on a list, and then it fails.
#include <pthread.h>
#include <stdlib.h>

struct node {
    struct node *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct node *head;
static long rounds;

static void *push(void *unused) {
    for (long i = 0; i < rounds; i++) {
        struct node *node = malloc(sizeof *node);
        pthread_mutex_lock(&lock);
        node->next = head;
        head = node;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(int count, char **arguments) {
    rounds = strtol(arguments[count - 1], NULL, 10);
    pthread_t first, second;
    pthread_create(&first, NULL, push, NULL);
    pthread_create(&second, NULL, push, NULL);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    return head != NULL;
}
