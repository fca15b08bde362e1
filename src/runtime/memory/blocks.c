#include "runtime/memory/blocks.h"

#include "runtime/engine/run.h"
#include "runtime/engine/stall.h"
#include "runtime/memory/race.h"
#include "runtime/memory/shadow.h"

// Every waiting block is memory that the next reset must restore.
enum { MAX_WAITING = 4096, MAX_WAITING_BYTES = 1 << 20 };

static struct {
    void *blocks[MAX_WAITING]; // block n is at `n % MAX_WAITING`
    size_t oldest, next, bytes;
} waiting;

void blocks_begin_run(void) {
    waiting.oldest = waiting.next = waiting.bytes = 0;
}

void blocks_note_allocation(const void *block) {
    shadow_forget((struct span){(uintptr_t)block, (uintptr_t)block + heap_capacity(block)});
}

static void detain(void *block) {
    waiting.bytes += heap_capacity(block);
    while (waiting.next - waiting.oldest == MAX_WAITING || waiting.bytes > MAX_WAITING_BYTES) {
        void *oldest = waiting.blocks[waiting.oldest++ % MAX_WAITING];
        waiting.bytes -= heap_capacity(oldest);
        heap_free(oldest);
    }
    heap_retire(block);
    waiting.blocks[waiting.next++ % MAX_WAITING] = block;
}

void blocks_free(void *block, uintptr_t site) {
    size_t bytes = heap_status(block) == HEAP_LIVE ? heap_capacity(block) : 1;
    access_check((uintptr_t)block, bytes, EFFECT_FREE, site);
    if (UNLIKELY(heap_status(block) != HEAP_LIVE))
        run_fail(FAILURE_USE_AFTER_FREE, "a block is freed twice");
    // A loop that allocates must be able to repeat itself, for the stall search to see that it
    // spins.
    if (engine.commenced && !stall_state.is_probing && bytes <= MAX_WAITING_BYTES)
        detain(block);
    else
        heap_free(block);
}

// A futex's waker, or a thread that leaves a barrier, may lawfully find the object gone.
void blocks_check_object_slowly(uintptr_t object) {
    const struct step *step = &engine.current->step;
    const struct mark *mark = shadow_find_free(object);
    if (LIKELY(!mark) || step->object != object)
        return;
    if (operation_takes_lock(step->operation) || step->operation == OP_UNLOCK ||
        step->operation == OP_SEM_WAIT || step->operation == OP_SEM_POST ||
        step->operation == OP_SIGNAL || step->operation == OP_BROADCAST)
        race_fail(&(struct memory_access){object, 1, EFFECT_WRITE, step->site}, mark, object);
}
