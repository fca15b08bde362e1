// Moving between stacks. A context is a stack pointer, below which nothing matters, and above which
// lie the registers and the floating-point environment that a call must preserve.
#pragma once

#include "runtime/machine/base.h"

#include <sys/ucontext.h>

// Saves the caller's context in `*save` and resumes `load`. It makes its call with jumps, since the
// processor would predict a return to the wrong fiber's caller.
INLINE void context_switch(uintptr_t *save, uintptr_t load) {
    __asm__ volatile("lea 1f(%%rip), %%rax\n"
                     "push %%rax\n"
                     "jmp context_exchange\n"
                     "1:"
                     : "+D"(save), "+S"(load)
                     :
                     : "rax", "rcx", "rdx", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2",
                       "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
                       "xmm12", "xmm13", "xmm14", "xmm15", "memory", "cc");
}

// A context that calls `entry`, which must not return, with the caller's floating-point
// environment.
HIDDEN uintptr_t context_make(uintptr_t stack_top, void (*entry)(void));

// Calls `function` on another stack. Meanwhile, the caller's registers lie just above `*save`.
HIDDEN void *context_call(uintptr_t *save, uintptr_t stack_top, void *(*function)(void));

// Carries on from a trapped system call, with the general registers that are given.
HIDDEN _Noreturn void context_resume(void *registers);
