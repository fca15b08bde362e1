// Thread control blocks and thread-local storage for fibers.
//
// glibc builds one real thread, whose block is kept as a template. A fiber gets a relocated copy,
// so blocks cost no thread, survive a fork, and have the same address on both back ends.
#pragma once

#include "runtime/machine/base.h"

// Makes the template, which also turns glibc to its multi-threaded ways.
void tls_prepare(void);

// The bytes that tls_install needs below an address that is aligned to a page.
size_t tls_bytes(void);

// Builds a fresh block below `top`, and returns its thread pointer.
uintptr_t tls_install(uintptr_t top, int32_t thread_id);

// The first thing that a fiber does.
void tls_enter(void);

// Forgets a block that is no longer used.
void tls_remove(uintptr_t thread_pointer);

// Tells the loader of a block, so that libraries loaded from now on set up their storage in it.
// Blocks installed after the first such call are known from the start. The process is then tainted.
void tls_publish(uintptr_t thread_pointer);

void tls_set_thread_id(uintptr_t thread_pointer, int32_t thread_id);

INLINE uintptr_t tls_current(void) {
    uintptr_t thread_pointer;
    __asm__ volatile("mov %%fs:0, %0" : "=r"(thread_pointer));
    return thread_pointer;
}
