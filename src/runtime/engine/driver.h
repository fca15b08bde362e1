// The loop around runs.
//
// The launched process runs the program up to the snapshot, and then only forks *runners*. A runner
// takes schedule after schedule, resetting itself in place, until one cannot be undone.
#pragma once

#include "runtime/machine/base.h"

// Leaves a run that has ended, with its outcome in the job.
_Noreturn void driver_resume(void);

// Whether a failure will merely be counted.
bool driver_knows(uint64_t signature);
