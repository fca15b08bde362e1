// A private copy of a job's latest run, with every count in range and every string ended, so that
// it can be trusted and outlives the job.
#pragma once

#include "channel/channel.h"
#include "tool/base/scoped.h"

#include <glib.h>

struct run {
    struct outcome outcome;
    enum strategy_id strategy;
    bool was_saved;  // a saved trace led to it, and no strategy
    GArray *choices; // of choice
    GArray *modules; // of struct module
    GBytes *output;
    uint64_t output_length; // of all of it; `output` is only the end
    uint64_t input_length;
};

struct run *run_copy(const struct job *job);
void run_free(struct run *run);
DEFINE_SCOPED(run, run_free)

// Parts of the same, for when the rest is not needed.
GArray *run_copy_modules(const struct job *job);
GArray *run_copy_choices(const choice *choices, uint64_t count);
