// libc's own functions, where the runtime's wrappers hide them.
#pragma once

#include "runtime/machine/base.h"

// A symbol of libc, in its current version. Gives up the job if there is none.
void *libc_symbol(const char *name);

// REAL(sem_post)(semaphore)
#define REAL(function)                                                                             \
    ({                                                                                             \
        static __typeof__(function) *real;                                                         \
        if (UNLIKELY(!real))                                                                       \
            real = (__typeof__(function) *)libc_symbol(#function);                                 \
        real;                                                                                      \
    })
