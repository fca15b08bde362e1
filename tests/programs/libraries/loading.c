// expect: pass
// options: -n 30
// same: --reset fork
// Libraries that are loaded while threads run.
#include "../cases.h"

#include <dlfcn.h>
#include <iconv.h>
#include <pwd.h>

static void *states[2];

// libstdc++ keeps a thread's exceptions in thread-local storage.
static void *find_own_state(void *second) {
    void *library = dlopen("libstdc++.so.6", RTLD_NOW);
    void *(*state)(void) = (void *(*)(void))dlsym(library, "__cxa_get_globals");
    states[second != NULL] = state();
    assert(!*(void **)state() && !dlopen("no-such-library.so", RTLD_NOW));
    sched_yield();
    assert(strstr(dlerror(), "no-such-library"));
    sleep(2);
    return NULL;
}

CASE(dynamic_storage) {
    for (int i = 0; i < 2; i++) {
        run_pair(find_own_state);
        assert(states[0] != states[1]);
    }
}

// libgomp's storage is static, so the loader must fill it in for threads that already exist.
static void *ask_openmp(void *unused) {
    void *library = dlopen("libgomp.so.1", RTLD_NOW);
    assert(((int (*)(void))dlsym(library, "omp_get_thread_num"))() == 0);
    dlclose(library);
    return unused;
}

CASE(static_storage) {
    run_pair(ask_openmp);
    run_pair(ask_openmp);
}

static void *use_plugins(void *unused) {
    char buffer[1024];
    struct passwd entry, *found;
    assert(getpwuid_r(0, &entry, buffer, sizeof buffer, &found) == 0 && found);
    assert(iconv_close(iconv_open("UTF-16", "UTF-8")) == 0);
    return unused;
}

CASE(by_libc_itself) {
    run_pair(use_plugins);
}
