// A run as a reader would tell it. A trace has the engine's steps, in which an unlock is seen only
// by the step after it. A timeline has what each worker did, in order, and why it then stopped.
#pragma once

#include "tool/trace/trace.h"

enum act_kind {
    ACT_STEP,   // or aside
    ACT_CHOICE, // a value that the program asked for, or a spurious event in `step`
    ACT_FAILS,

    // Remarks, which have no number. The `step` of the last two is the one that must wait.
    ACT_ENDS,
    ACT_PREEMPTED,
    ACT_BLOCKED,
};

struct act {
    enum act_kind kind;
    enum operation operation; // of `step`; OPERATION_COUNT for none, or for one of a newer Heddle
    uint32_t worker;
    uint32_t number; // from 1
    uint32_t cause;  // the index, plus one, of the act that sent to this one or let it go on
    uint32_t effect; // likewise, of the first act that this one caused
    const struct trace_step *step;   // never NULL
    const struct trace_event *event; // for its values; never NULL
};

struct timeline {
    const struct trace *trace;
    GArray *acts;
    uint32_t skipped;           // events before the first act: other tests', or too many to keep
    enum operation *operations; // for each of the trace's
};

struct timeline *timeline_new(const struct trace *trace);
void timeline_free(struct timeline *timeline);
DEFINE_SCOPED(timeline, timeline_free)

#define timeline_act(timeline, index) (&g_array_index((timeline)->acts, struct act, index))

// The act that is one side of a race or a use after free, or NULL if the timeline lacks it.
const struct act *timeline_find_witness(const struct timeline *timeline,
                                        const struct trace_witness *witness);

// The frame to show for an act, or 0.
uint32_t timeline_place(const struct timeline *timeline, const struct act *act);
uint32_t timeline_stack(const struct timeline *timeline, const struct act *act);
