// Moving between stacks. A context is a stack pointer, below which nothing matters, and above which
// lie the registers and the floating-point environment that a call must preserve.
#pragma once

#include "runtime/machine/base.h"

#include <sys/ucontext.h>

// Saves the caller's context in `*save` and resumes `load`.
HIDDEN void context_switch(uintptr_t *save, uintptr_t load);

// A context that calls `entry`, which must not return, with the caller's floating-point
// environment.
HIDDEN uintptr_t context_make(uintptr_t stack_top, void (*entry)(void));

// Calls `function` on another stack. Meanwhile, the caller's registers lie just above `*save`.
HIDDEN void *context_call(uintptr_t *save, uintptr_t stack_top, void *(*function)(void));

// Carries on from a trapped system call, with the general registers that are given.
HIDDEN _Noreturn void context_resume(void *registers);
