// Three classic tests of partial-order reduction, for THREADS threads. Usage: classes KIND THREADS
//   locks     each takes one mutex once
//   readers   one writes an atomic, and the others read it
//   lastzero  one scans down an array for a zero, while each other copies its neighbour plus one
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

enum { MAX_THREADS = 32 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int cells[MAX_THREADS];
static int count;
int total;

static void *locks(void *index) {
    pthread_mutex_lock(&lock);
    total++;
    pthread_mutex_unlock(&lock);
    return index;
}

static void *readers(void *index) {
    index ? (void)atomic_load(cells) : atomic_store(cells, 1);
    return index;
}

static void *lastzero(void *index) {
    intptr_t own = (intptr_t)index;
    if (own)
        atomic_store(&cells[own], atomic_load(&cells[own - 1]) + 1);
    for (int i = count - 1; !own && atomic_load(&cells[i]); i--)
        continue;
    return index;
}

int main(int argc, char **argv) {
    void *(*routine)(void *) = *argv[1] == 'r' ? readers : argv[1][1] == 'o' ? locks : lastzero;
    pthread_t threads[MAX_THREADS];
    count = atoi(argv[argc - 1]);
    for (intptr_t i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, routine, (void *)i);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}
