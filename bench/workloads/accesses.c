// Four threads make about 100 million accesses to memory in all, in the pattern that is named.
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 4, SHARE = 25000000 };

static pthread_barrier_t barrier;
static pthread_mutex_t locks[64];

static uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return *state >> 33;
}

// Each smooths its strip of a 32 MB grid, and reads the edges of its neighbours'.
enum { SIDE = 1448 };
static double (*grids)[SIDE][SIDE];

static uint64_t stencil(size_t id) {
    for (int round = 0; round < 10; round++) {
        double(*from)[SIDE] = grids[round % 2], (*to)[SIDE] = grids[1 - round % 2];
        for (size_t y = 1 + id * (SIDE - 2) / THREADS; y <= (id + 1) * (SIDE - 2) / THREADS; y++)
            for (size_t x = 1; x < SIDE - 1; x++)
                to[y][x] =
                    (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1] + 1) / 4;
        pthread_barrier_wait(&barrier);
    }
    return 0;
}

// All read one 64 MB table at random, and count into bytes of their own.
enum { TABLE_WORDS = 1 << 24 };
static uint32_t *table;

static uint64_t lookups(size_t id) {
    for (size_t i = id * TABLE_WORDS / THREADS; i < (id + 1) * TABLE_WORDS / THREADS; i++)
        table[i] = i * 2654435761;
    pthread_barrier_wait(&barrier);
    uint8_t *counts = calloc(1 << 16, 1);
    uint64_t state = id;
    for (int i = 0; i < SHARE / 4; i++)
        counts[table[next_random(&state) % TABLE_WORDS] >> 16]++;
    return counts[0];
}

// Each builds, searches and frees trees of small blocks.
struct node {
    struct node *children[2];
    uint32_t key;
};

static void insert(struct node **place, uint32_t key) {
    while (*place)
        place = &(*place)->children[key > (*place)->key];
    *place = calloc(1, sizeof **place);
    (*place)->key = key;
}

static uint64_t fell(struct node *node) {
    uint64_t sum = node ? node->key + fell(node->children[0]) + fell(node->children[1]) : 0;
    free(node);
    return sum;
}

static uint64_t trees(size_t id) {
    uint64_t state = id, sum = 0;
    for (int round = 0; round < 25; round++) {
        struct node *root = NULL;
        for (int i = 0; i < 20000; i++)
            insert(&root, next_random(&state));
        sum += fell(root);
    }
    return sum;
}

// All update rows of one table, each under one of many locks.
static uint64_t locked(size_t id) {
    uint64_t state = id;
    for (int i = 0; i < SHARE / 64; i++) {
        uint32_t row = next_random(&state) % (1 << 15);
        pthread_mutex_lock(&locks[row % 64]);
        for (uint32_t column = 0; column < 32; column++)
            table[row * 32 + column] += column;
        pthread_mutex_unlock(&locks[row % 64]);
    }
    return 0;
}

static uint64_t (*pattern)(size_t id);

static void *run(void *id) {
    return (void *)pattern((size_t)id);
}

int main(int count, char **arguments) {
    const char *name = count > 1 ? arguments[1] : "";
    pattern = !strcmp(name, "lookups")  ? lookups
              : !strcmp(name, "trees")  ? trees
              : !strcmp(name, "locked") ? locked
                                        : stencil;
    grids = pattern == stencil ? calloc(2, sizeof *grids) : NULL;
    table = pattern == lookups || pattern == locked
                ? calloc(pattern == locked ? 1 << 20 : TABLE_WORDS, sizeof *table)
                : NULL;
    pthread_barrier_init(&barrier, NULL, THREADS);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, run, (void *)i);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
