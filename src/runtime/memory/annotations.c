// What libraries say by hand about their synchronisation, in ThreadSanitizer's terms.
#include "library/hooks/hook.h"
#include "runtime/engine/order.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/race.h"

enum { LOCK_FAILED = 1 << 5 }; // __tsan_mutex_try_lock_failed

// The older annotations begin with their place in the source.
#define PLACE UNUSED const char *file, UNUSED int line

static void acquire(uintptr_t object) {
    memory_note_gap("annotations stand for synchronisation that Heddle may not see");
    order_acquire(object);
}

HOOK(void, __tsan_acquire, uintptr_t object) {
    acquire(object);
}

HOOK(void, __tsan_release, uintptr_t object) {
    order_release(object);
}

HOOK(void, AnnotateHappensAfter, PLACE, uintptr_t object) {
    acquire(object);
}

HOOK(void, AnnotateHappensBefore, PLACE, uintptr_t object) {
    order_release(object);
}

EXPORT_ALIAS(AnnotateRWLockAcquired, AnnotateHappensAfter);
EXPORT_ALIAS(AnnotateRWLockReleased, AnnotateHappensBefore);

HOOK(void, __tsan_ignore_thread_begin, void) {
    memory_note_gap("annotations hide some accesses");
    access_ignore(1);
}

HOOK(void, __tsan_ignore_thread_end, void) {
    access_ignore(-1);
}

EXPORT_ALIAS(AnnotateIgnoreReadsBegin, __tsan_ignore_thread_begin);
EXPORT_ALIAS(AnnotateIgnoreReadsEnd, __tsan_ignore_thread_end);
EXPORT_ALIAS(AnnotateIgnoreWritesBegin, __tsan_ignore_thread_begin);
EXPORT_ALIAS(AnnotateIgnoreWritesEnd, __tsan_ignore_thread_end);

// The insides of a home-made mutex are not checked, except for what it diverts to.
EXPORT_ALIAS(__tsan_mutex_pre_lock, __tsan_ignore_thread_begin);
EXPORT_ALIAS(__tsan_mutex_post_unlock, __tsan_ignore_thread_end);
EXPORT_ALIAS(__tsan_mutex_pre_signal, __tsan_ignore_thread_begin);
EXPORT_ALIAS(__tsan_mutex_post_signal, __tsan_ignore_thread_end);
EXPORT_ALIAS(__tsan_mutex_pre_divert, __tsan_ignore_thread_end);
EXPORT_ALIAS(__tsan_mutex_post_divert, __tsan_ignore_thread_begin);

// The mutex's own atomics may be at its address, and would overwrite an edge there.
static uintptr_t edge_of(uintptr_t mutex) {
    return ~mutex;
}

HOOK(void, __tsan_mutex_post_lock, uintptr_t mutex, unsigned flags) {
    access_ignore(-1);
    if (!(flags & LOCK_FAILED))
        order_acquire(edge_of(mutex));
}

HOOK(int, __tsan_mutex_pre_unlock, uintptr_t mutex) {
    order_release(edge_of(mutex));
    access_ignore(1);
    return 1; // how many times it was held
}

HOOK(void, AnnotateBenignRaceSized, PLACE, uintptr_t address, size_t size) {
    race_excuse((struct span){address, address + size});
}

HOOK(void, AnnotateBenignRace, PLACE, uintptr_t address) {
    race_excuse((struct span){address, address + 1});
}

HOOK(void, AnnotateNewMemory, PLACE, uintptr_t address, size_t size) {
    order_renew((struct span){align_down(address, 8), address + size});
}
