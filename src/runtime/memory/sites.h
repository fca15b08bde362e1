// What a search learns about places in the code: which are *promoted*, so that their plain accesses
// are steps, and which are *muted* by the user's suppressions. Both are part of the model.
#pragma once

#include "channel/channel.h"

// Takes into the model what any job has promoted so far.
void sites_begin_run(void);

// Whether there is more for the next run to take.
bool sites_are_changing(void);

// The running worker is at a plain access. True if that is to be a step.
bool sites_visit(uintptr_t site);

// These take effect from the next run of every job.
void sites_promote(uintptr_t site);
void sites_promote_stacks(void);

// Whether a race is suppressed because one of its accesses has this stack. It may ask the tool.
bool sites_mute(const struct stack *stack);
