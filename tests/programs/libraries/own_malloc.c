// expect: pass
// options: -n 50
// output: its own allocator
// same: --reset fork
// An allocator inside the executable, which no preloaded library can replace.
#include "allocating.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(16) char arena[1 << 22];
static size_t used;

void *malloc(size_t bytes) {
    pthread_mutex_lock(&mutex);
    size_t *header = (size_t *)(arena + used);
    used += (bytes + 31) / 16 * 16;
    pthread_mutex_unlock(&mutex);
    *header = bytes;
    return header + 2;
}

void *calloc(size_t count, size_t each) {
    return malloc(count * each);
}

void *realloc(void *block, size_t bytes) {
    size_t before = block ? ((size_t *)block)[-2] : 0;
    return memcpy(malloc(bytes), block, before < bytes ? before : bytes);
}

void free(void *block) {
    assert(!block || (size_t)((char *)block - arena) < used);
}

CASE(plain) {
    hand_blocks_over();
}
