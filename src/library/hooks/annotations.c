// Annotations, as they are outside Heddle: its own, and those that libraries call when they see
// that they are built for ThreadSanitizer. The runtime replaces the ones that mean something to it.
#include "library/hooks/hook.h"

#include <heddle/memory.h>

void heddle_use(const void *object, bool writes, const char *name) {
    (void)object, (void)writes, (void)name;
}

// A program's own fibers count as the thread that runs them.
HOOK(void *, __tsan_get_current_fiber, void) {
    static char fiber;
    return &fiber;
}

HOOK(void *, __tsan_create_fiber, void) {
    return __tsan_get_current_fiber();
}

IDLE_HOOK(__tsan_acquire)
IDLE_HOOK(__tsan_destroy_fiber)
IDLE_HOOK(__tsan_flush_memory)
IDLE_HOOK(__tsan_ignore_thread_begin)
IDLE_HOOK(__tsan_ignore_thread_end)
IDLE_HOOK(__tsan_mutex_create)
IDLE_HOOK(__tsan_mutex_destroy)
IDLE_HOOK(__tsan_mutex_post_divert)
IDLE_HOOK(__tsan_mutex_post_lock)
IDLE_HOOK(__tsan_mutex_post_signal)
IDLE_HOOK(__tsan_mutex_post_unlock)
IDLE_HOOK(__tsan_mutex_pre_divert)
IDLE_HOOK(__tsan_mutex_pre_lock)
IDLE_HOOK(__tsan_mutex_pre_signal)
IDLE_HOOK(__tsan_mutex_pre_unlock)
IDLE_HOOK(__tsan_release)
IDLE_HOOK(__tsan_set_fiber_name)
IDLE_HOOK(__tsan_switch_to_fiber)
IDLE_HOOK(AnnotateBenignRace)
IDLE_HOOK(AnnotateBenignRaceSized)
IDLE_HOOK(AnnotateCondVarSignal)
IDLE_HOOK(AnnotateCondVarSignalAll)
IDLE_HOOK(AnnotateCondVarWait)
IDLE_HOOK(AnnotateEnableRaceDetection)
IDLE_HOOK(AnnotateHappensAfter)
IDLE_HOOK(AnnotateHappensBefore)
IDLE_HOOK(AnnotateIgnoreReadsBegin)
IDLE_HOOK(AnnotateIgnoreReadsEnd)
IDLE_HOOK(AnnotateIgnoreSyncBegin)
IDLE_HOOK(AnnotateIgnoreSyncEnd)
IDLE_HOOK(AnnotateIgnoreWritesBegin)
IDLE_HOOK(AnnotateIgnoreWritesEnd)
IDLE_HOOK(AnnotateMemoryIsInitialized)
IDLE_HOOK(AnnotateMemoryIsUninitialized)
IDLE_HOOK(AnnotateNewMemory)
IDLE_HOOK(AnnotateRWLockAcquired)
IDLE_HOOK(AnnotateRWLockCreate)
IDLE_HOOK(AnnotateRWLockCreateStatic)
IDLE_HOOK(AnnotateRWLockDestroy)
IDLE_HOOK(AnnotateRWLockReleased)
IDLE_HOOK(AnnotateThreadName)
IDLE_HOOK(RunningOnValgrind)
