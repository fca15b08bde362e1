// A primitive of one's own, put under Heddle's control with the worker API: a latch that opens when
// it has been counted down. Each worker here counts down before it stores its result, and not
// after.
#include <heddle/worker.h>

struct latch {
    int count;
};

static bool is_open(void *latch) {
    return ((const struct latch *)latch)->count == 0;
}

// HEDDLE_CALLER makes a report point at the line that uses the latch.
__attribute__((noinline)) static void latch_count_down(struct latch *latch) {
    heddle_worker_enter("count down", latch, HEDDLE_WRITE, HEDDLE_CALLER);
    latch->count--;
    heddle_worker_leave();
}

__attribute__((noinline)) static void latch_wait(struct latch *latch) {
    heddle_worker_pause("wait for", latch, HEDDLE_READ, is_open, latch, HEDDLE_CALLER);
    heddle_worker_leave();
}

enum { WORKERS = 2 };

static struct latch done = {WORKERS};
static _Atomic int results;

static void work(void *unused) {
    (void)unused;
    latch_count_down(&done);
    heddle_yield();
    results++;
}

int main(void) {
    for (int i = 0; i < WORKERS; i++)
        heddle_worker_start(heddle_worker_create(work, NULL, NULL, NULL));
    latch_wait(&done);
    HEDDLE_ASSERT(results == WORKERS, "only %d results are in", results);
    return 0;
}
