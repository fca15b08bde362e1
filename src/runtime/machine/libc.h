// libc's own functions, where the runtime's wrappers hide them.
#pragma once

#include "runtime/machine/base.h"

// A symbol of libc, in its current version. Gives up the job if there is none.
void *libc_symbol(const char *name);

struct libc_function {
    void *address;
    const char *name;
};

// Looks up every REAL function. In a run, that would wait for the loader's lock and clear dlerror.
void libc_prepare(void);

// REAL(sem_post)(semaphore)
#define REAL(function) ((__typeof__(function) *)REAL_NAMED(#function))
#define REAL_NAMED(text)                                                                           \
    ({                                                                                             \
        static struct libc_function real                                                           \
            __attribute__((section("libc_functions"), aligned(16), used)) = {NULL, text};          \
        LIKELY(real.address) ? real.address : (real.address = libc_symbol(real.name));             \
    })
