// Deadlines, in nanoseconds of the monotonic clock, and a thread that rings alarms.
#pragma once

#include "library/base.h"

#include <pthread.h>

// For how long a thread with nothing to do stays.
#define CLOCK_LINGER HEDDLE_MS(500)

// How often a thread looks for a change before it sleeps, since waking it costs about as much.
enum { CLOCK_SPINS = 2000 };

// HEDDLE_FOREVER stays so.
uint64_t clock_after(uint64_t nanoseconds);

// pthread_cond_wait, but false once the deadline has come.
bool clock_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline);

struct alarm {
    void (*ring)(struct alarm *); // runs with no lock held, and so perhaps after it is cancelled
    size_t place;                 // in the heap of those that are set, from 1; otherwise 0
};

// A deadline of HEDDLE_FOREVER cancels it.
void clock_set_alarm(struct alarm *alarm, uint64_t deadline);
