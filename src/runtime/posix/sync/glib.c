#include "runtime/posix/sync/glib.h"

#include "runtime/engine/engine.h"
#include "runtime/engine/order.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#define LIBRARY "libglib-2.0.so.0"

// Each takes its object first, and at most three more words.
#define FOR_EACH_FUNCTION(FUNCTION)                                                                \
    FUNCTION(g_mutex_lock)                                                                         \
    FUNCTION(g_mutex_trylock)                                                                      \
    FUNCTION(g_mutex_unlock)                                                                       \
    FUNCTION(g_cond_signal)                                                                        \
    FUNCTION(g_cond_broadcast)                                                                     \
    FUNCTION(g_async_queue_lock)                                                                   \
    FUNCTION(g_async_queue_unlock)                                                                 \
    FUNCTION(g_async_queue_length)                                                                 \
    FUNCTION(g_async_queue_push)                                                                   \
    FUNCTION(g_async_queue_push_front)                                                             \
    FUNCTION(g_async_queue_push_sorted)                                                            \
    FUNCTION(g_async_queue_pop)                                                                    \
    FUNCTION(g_async_queue_try_pop)                                                                \
    FUNCTION(g_async_queue_timeout_pop)                                                            \
    FUNCTION(g_async_queue_remove)                                                                 \
    FUNCTION(g_thread_pool_push)                                                                   \
    FUNCTION(g_thread_pool_unprocessed)

typedef long any_function(uintptr_t object, long second, long third, long fourth);

static struct {
#define FIELD(name) any_function *name;
    FOR_EACH_FUNCTION(FIELD)
} real;

static void find_all(void *library) {
#define FIND(name) real.name = dlsym(library, #name);
    FOR_EACH_FUNCTION(FIND)
}

void glib_prepare(void) {
    for (struct link_map *module = _r_debug.r_map; module; module = module->l_next)
        if (strcmp(basename(module->l_name), LIBRARY) == 0)
            find_all(dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD));
}

static long forward(any_function **function, uintptr_t object, const long *words, uintptr_t site) {
    if (UNLIKELY(!*function))
        glib_prepare();
    if (UNLIKELY(!*function)) // another library has a function of this name
        find_all(RTLD_NEXT);
    if (engine.live_count > 1)
        engine_step(OP_LIBRARY_CALL, object, site);
    order_release(object);
    long result = (*function)(object, words[0], words[1], words[2]);
    order_acquire(object);
    if (engine.live_count > 1)
        engine_resume(object, site);
    return result;
}

#define WRAP(name)                                                                                 \
    EXPORT any_function name;                                                                      \
    long name(uintptr_t object, long second, long third, long fourth) {                            \
        return forward(&real.name, object, (long[]){second, third, fourth}, CALLER);               \
    }

FOR_EACH_FUNCTION(WRAP)
