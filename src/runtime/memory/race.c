// Happens-before knows only of the synchronisation that it sees. Where code that is not
// instrumented may have ordered two accesses, their sites are promoted instead, and the race is
// reported once a schedule makes one access while the other worker stands at its own. Nothing can
// order those.
#include "runtime/memory/race.h"

#include "runtime/engine/homes.h"
#include "runtime/engine/run.h"
#include "runtime/memory/clocks.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/modules.h"
#include "runtime/memory/origins.h"
#include "runtime/memory/sites.h"

enum { MAX_EXCUSED = 64 };

static RUN_STATE uint32_t excused_count;
static struct span excused[MAX_EXCUSED];

void race_excuse(struct span span) {
    excused[excused_count++ % MAX_EXCUSED] = span;
    memory_note_gap("annotations hide some races");
}

static bool is_excused(uintptr_t address) {
    for (uint32_t i = 0; i < lesser(excused_count, MAX_EXCUSED); i++)
        if (span_contains(excused[i], address))
            return true;
    return false;
}

static bool is_suppressed(const struct memory_access *access, const struct mark *mark) {
    struct witness later;
    origins_describe(access, &later);
    return sites_mute(&later.stack) || sites_mute(&origins_recall(mark->origin)->stack);
}

static bool is_witnessed(const struct memory_access *access, const struct mark *mark) {
    const struct step *step = &engine.current->step;
    return step->site == access->site && access->address - step->object < step->size &&
           mark->epoch > lane_self()->parked_at;
}

// The C++ runtime counts references, to exceptions for one, with atomics that have no hooks.
// Whoever drops the last then destroys and frees from within it.
static bool is_under_cxx_runtime(void) {
    struct stack stack;
    run_take_stack(&stack, 0);
    bool is_inside = false;
    for (uint32_t i = 0; i < stack.depth; i++) {
        enum module_kind kind = modules_kind(stack.frames[i]);
        if (is_inside && kind == MODULE_PROGRAM)
            return true;
        is_inside |= kind == MODULE_CXX_RUNTIME;
    }
    return false;
}

// libstdc++'s ctype<char>::narrow, which every std::regex calls, fills a table of the library's in
// line and with no lock. All threads store the same bytes, and the program can do nothing about it.
static bool is_cxx_runtime_cache(const struct memory_access *access) {
    return access->size == 1 && modules_kind_of_data(access->address) == MODULE_CXX_RUNTIME;
}

void race_judge(const struct memory_access *access, const struct mark *mark, uintptr_t address) {
    if (run_is_detached() || is_excused(address) || is_cxx_runtime_cache(access) ||
        (plan.model.suppresses && is_suppressed(access, mark)))
        return;
    if (!plan.model.allow_races) {
        const char *doubt = modules_gap();
        if (is_witnessed(access, mark) || (!doubt && !is_under_cxx_runtime()))
            race_fail(access, mark, address);
        run_caveat(CAVEAT_DOUBTFUL_RACE, doubt ? doubt : "the C++ runtime is not instrumented");
    }
    if (!(access->kind & EFFECT_ATOMIC))
        sites_promote(access->site);
    if (mark->origin && !(mark->kind & EFFECT_ATOMIC))
        sites_promote(origins_recall(mark->origin)->stack.frames[0]);
}

static void tell_story(const struct memory_access *access, const struct mark *mark,
                       uintptr_t address) {
    struct conflict *conflict = &job->story.conflict;
    *conflict = (struct conflict){.address = address, .earlier = *origins_recall(mark->origin)};
    struct stack *stack = &conflict->earlier.stack;
    for (uint32_t i = 0; i < stack->depth; i++)
        if (modules_kind(stack->frames[i]) == MODULE_NONE)
            stack->depth = i;
    origins_describe(access, &conflict->later);
    run_take_stack(&conflict->later.stack, 0);
    homes_locate(address);
}

static const char *name_of(enum effect kind) {
    static const char *const names[] = {"a read", "a write", "an atomic read", "an atomic write"};
    return names[kind];
}

void race_fail(const struct memory_access *access, const struct mark *mark, uintptr_t address) {
    if (plan.replay)
        tell_story(access, mark, address);
    if (mark->kind == EFFECT_FREE && access->kind == EFFECT_FREE)
        run_fail(FAILURE_USE_AFTER_FREE, "a block is freed twice");
    if (mark->kind == EFFECT_FREE)
        run_fail(FAILURE_USE_AFTER_FREE, "use after free: %s of a block that has been freed",
                 name_of(access->kind));
    if (access->kind == EFFECT_FREE)
        run_fail(
            FAILURE_USE_AFTER_FREE,
            "use after free: nothing makes this free wait for %s of the block by another thread",
            name_of(mark->kind));
    run_fail(FAILURE_RACE, "data race: nothing orders %s and %s by another thread",
             name_of(access->kind), name_of(mark->kind));
}
