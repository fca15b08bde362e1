#include "runtime/posix/thread/keys.h"

#include "runtime/engine/order.h"
#include "runtime/machine/libc.h"

#include <limits.h>

// A deleted key has no values, so its destructor can stay until the key is used again.
static RUN_STATE struct {
    pthread_key_t limit;
    void (*destructors[PTHREAD_KEYS_MAX])(void *);
} keys;

static void (*destroy_thread_locals)(void);

void keys_boot(void) {
    destroy_thread_locals = libc_symbol("__call_tls_dtors");
}

int keys_create(pthread_key_t *key, void (*destructor)(void *)) {
    engine_touch((uintptr_t)&keys, ACCESS_WRITE); // which key it gets depends on the order
    int error = REAL(pthread_key_create)(key, destructor);
    if (error)
        return error;
    keys.destructors[*key] = destructor;
    keys.limit = greater(keys.limit, *key + 1);
    return 0;
}

EXPORT int pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
    return keys_create(key, destructor);
}

EXPORT_ALIAS(__pthread_key_create, pthread_key_create);

static bool run_round(void) {
    bool ran = false;
    for (pthread_key_t key = 0; key < keys.limit; key++) {
        void *value = pthread_getspecific(key);
        if (!value || !keys.destructors[key])
            continue;
        pthread_setspecific(key, NULL);
        keys.destructors[key](value);
        ran = true;
    }
    return ran;
}

void keys_run_destructors(bool with_thread_locals) {
    if (with_thread_locals)
        destroy_thread_locals();
    for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS && run_round(); round++)
        continue;
}
