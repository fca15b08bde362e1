// Condition variables. These return an error number.
#pragma once

#include "runtime/posix/thread/thread.h"

int condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline,
                   uintptr_t site);
int condition_wait_by(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                      const struct timespec *time, uintptr_t site);

// `operation` is OP_SIGNAL or OP_BROADCAST.
int condition_wake(pthread_cond_t *condition, enum operation operation, uintptr_t site);

int condition_destroy(pthread_cond_t *condition, uintptr_t site);
