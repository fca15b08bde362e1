// Thread-specific data. glibc keeps the keys and values; only the destructors are run from here.
#pragma once

#include <pthread.h>
#include <stdbool.h>

void keys_boot(void);

int keys_create(pthread_key_t *key, void (*destructor)(void *));

// What glibc does at the end of a thread. It leaves main's `thread_local` objects to exit.
void keys_run_destructors(bool with_thread_locals);
