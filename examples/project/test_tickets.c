// An ordinary test, which knows nothing of Heddle.
#include "tickets.h"

#include <pthread.h>

static void *take(void *ticket) {
    *(int *)ticket = tickets_take();
    return NULL;
}

int main(void) {
    int mine, theirs;
    pthread_t other;
    pthread_create(&other, NULL, take, &theirs);
    take(&mine);
    pthread_join(other, NULL);
    return mine == theirs;
}
