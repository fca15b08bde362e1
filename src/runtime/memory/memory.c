#include "runtime/memory/memory.h"

#include "library/hooks/hook.h"
#include "runtime/engine/order.h"
#include "runtime/memory/blocks.h"
#include "runtime/memory/clocks.h"
#include "runtime/memory/modules.h"
#include "runtime/memory/origins.h"
#include "runtime/memory/shadow.h"
#include "runtime/memory/sites.h"
#include "runtime/memory/values.h"

bool memory_is_watched;

static const char *noted_gap;

static void release(uintptr_t object) {
    blocks_check_object(object);
    if (UNLIKELY(plan.replay))
        origins_note_release(object);
    clocks_release(object);
}

static void acquire(uintptr_t object) {
    blocks_check_object(object);
    if (UNLIKELY(plan.replay))
        origins_note_acquire(object);
    if (LIKELY(object != worker_object(engine.current))) {
        clocks_acquire(object);
        return;
    }
    values_begin_worker();
    if (!clocks_begin_worker(object))
        memory_note_gap("with so many threads, races between some of them are not checked");
}

static void begin_run(void) {
    sites_begin_run();
    clocks_begin_run();
    shadow_begin_run();
    blocks_begin_run();
    values_begin_worker();
}

// Every instrumented file calls this from a constructor.
HOOK(void, __tsan_init, void) {
    static const struct order_listener listener = {release, acquire, shadow_forget, begin_run};
    if (memory_is_watched)
        return;
    clocks_boot();
    shadow_boot();
    if (engine.commenced) // a plain program has loaded a library
        sites_begin_run();
    order_listener = &listener;
    memory_is_watched = true;
}

void memory_note_gap(const char *phrase) {
    noted_gap = phrase;
}

const char *memory_gap(void) {
    const char *plain = modules_gap();
    if (plain || !memory_is_watched)
        return plain ? plain : "the program is not instrumented";
    if (job->caveats[CAVEAT_WEAK_ORDER].raised)
        return "some atomics are weaker than sequentially consistent";
    if (job->caveats[CAVEAT_VOLATILE].raised)
        return "threads communicate through volatile variables";
    if (job->caveats[CAVEAT_DOUBTFUL_RACE].raised)
        return "a possible race was not confirmed";
    if (plan.model.suppresses)
        return "suppressions are in force";
    if (job->caveats[CAVEAT_MANY_RACES].raised || sites_are_changing())
        return "racing accesses are still being made scheduling points";
    return noted_gap;
}
