// Threads that free each other's blocks, under whichever allocator the including file brings.
#pragma once

#include "../cases.h"

static void *allocate(void *unused) {
    free(calloc(1, 1 << 16));
    return unused ? strdup("small") : realloc(strdup("small"), 5000);
}

static void hand_blocks_over(void) {
    pthread_t first = spawn(allocate, NULL), second = spawn(allocate, &first);
    char *blocks[] = {join(first), join(second)};
    for (int i = 0; i < 2; i++) {
        assert(strcmp(blocks[i], "small") == 0);
        free(blocks[i]);
    }
}
