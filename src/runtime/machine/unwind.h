// The program's stacks and modules, as the tool needs them to name code.
#pragma once

#include "channel/channel.h"
#include "runtime/machine/base.h"

struct unwind_frame {
    uintptr_t site;
    struct span span;
    uintptr_t frame_pointer;
};

// Loads libc's unwinder, which would otherwise be loaded afresh in each run that ends a thread.
void unwind_prepare(void);

// The caller's stack. If `fault` is not 0, it starts at the interrupted instruction there. Of a
// damaged stack it gives what it can.
void unwind_stack(struct stack *stack, uintptr_t fault);

// The frames of the stack that was taken last, as many as its depth.
const struct unwind_frame *unwind_latest_frames(void);

// Lists the loaded modules in the job.
void unwind_list_modules(void);

// Where the global variables are of the module that holds an address; empty if none does.
struct span unwind_variables(uintptr_t address);
