// The low half of an id numbers a record, and the high half counts that record's uses.
#include "library/native/slots.h"

#include <stdatomic.h>
#include <stdlib.h>

// Each block is twice as long as the one before, so that records never move.
enum { BLOCKS = 32 };

#define ONE_USE (UINT64_C(1) << 32)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct worker *blocks[BLOCKS], *vacant;
static _Atomic uint32_t last_number;

static int block_of(uint32_t number) {
    return 31 - __builtin_clz(number);
}

static struct worker *record(uint32_t number) {
    return &blocks[block_of(number)][number - (1U << block_of(number))];
}

struct worker *slots_find(heddle_id id) {
    uint32_t number = (uint32_t)id;
    bool exists = number && number <= atomic_load_explicit(&last_number, memory_order_acquire);
    return exists ? record(number) : NULL;
}

static struct worker *add_record(void) {
    uint32_t number = last_number + 1;
    struct worker **block = &blocks[block_of(number)];
    if (!*block && !(*block = aligned_alloc(_Alignof(struct worker), number * sizeof **block)))
        fail_at(HEDDLE_FAILURE_CRASH, NULL, 0, "out of memory for %u workers", number);
    struct worker *worker = record(number);
    *worker = (struct worker){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                              .id = number,
                              .is_complete = true,
                              .woken = PTHREAD_COND_INITIALIZER};
    atomic_store_explicit(&last_number, number, memory_order_release);
    return worker;
}

struct worker *slots_take(void) {
    pthread_mutex_lock(&lock);
    struct worker *worker = vacant;
    if (worker)
        vacant = worker->next_vacant;
    else
        worker = add_record();
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&worker->lock);
    worker->id += ONE_USE;
    return worker;
}

void slots_give_back(struct worker *worker) {
    if (worker->id + ONE_USE < ONE_USE) // its ids have run out
        return;
    pthread_mutex_lock(&lock);
    worker->next_vacant = vacant;
    vacant = worker;
    pthread_mutex_unlock(&lock);
}
