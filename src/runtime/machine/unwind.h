// The program's stacks and modules, as the tool needs them to name code.
#pragma once

#include "channel/channel.h"

// Loads the unwinder, which would otherwise be loaded afresh in each run that unwinds.
void unwind_prepare(void);

// The caller's stack. If `fault` is not 0, it starts at the interrupted instruction there.
void unwind_stack(struct stack *stack, uintptr_t fault);

// To be called first on any fault. If unwinding a damaged stack caused it, it does not return, and
// unwind_stack gives what it had found.
void unwind_recover(void);

// Lists the loaded modules in the job.
void unwind_list_modules(void);
