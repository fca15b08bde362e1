// A lost update after a job of a given size. Usage: sized threads|steps|output|input SIZE
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS_PER_ROUND = 4, LINE_BYTES = 100 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long rounds = 1, total;

static void *count(void *unused) {
    for (long i = 0; i < rounds; i++) {
        pthread_mutex_lock(&lock);
        total++;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void *add_carelessly(void *unused) {
    pthread_mutex_lock(&lock);
    long seen = total;
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
    total = seen + 1;
    pthread_mutex_unlock(&lock);
    return unused;
}

static void run_threads(long number, void *(*routine)(void *)) {
    pthread_t *threads = calloc(number, sizeof *threads);
    for (long i = 0; i < number; i++)
        pthread_create(&threads[i], NULL, routine, NULL);
    for (long i = 0; i < number; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    long size = atol(argv[2]);
    char line[LINE_BYTES];
    if (strcmp(argv[1], "threads") == 0) {
        run_threads(size, count);
    } else if (strcmp(argv[1], "steps") == 0) {
        rounds = size / STEPS_PER_ROUND;
        run_threads(2, count);
    } else if (strcmp(argv[1], "output") == 0) {
        for (long i = 0; i < size / LINE_BYTES; i++)
            printf("%*ld\n", LINE_BYTES - 1, i);
    } else {
        while (fread(line, 1, sizeof line, stdin))
            continue;
    }
    total = 0;
    run_threads(2, add_carelessly);
    assert(total == 2);
}
