// One failing run, with all that is needed to repeat it and to explain it. docs/traces.md describes
// its file.
//
// Strings are interned and never NULL. The tables refer to each other by index, every index is in
// range, and entry 0 of each table from `operations` to `sites` means "none".
#pragma once

#include "channel/channel.h"
#include "tool/base/error.h"
#include "tool/base/scoped.h"
#include "tool/symbols/frame.h"

struct trace_site {
    uint64_t offset; // within the executable, or 0 if the site is in a library
    uint32_t stack;  // the site alone, with its inlined calls
};

struct trace_step {
    uint32_t operation, site, stack;
    uint32_t object, other;
    uint32_t label; // the type of a message, or what a section is called
};

// Besides those of `enum event_flag`: `value` and `before` are labels, such as an enumerator's.
enum { EVENT_VALUES_ARE_LABELS = 512 };

struct trace_event {
    choice choice;
    uint32_t worker;
    struct trace_step step;
    uint32_t flags;  // of enum event_flag
    uint32_t states; // a label: those that were entered during the step
    uint64_t value, before;
    uint64_t cause; // see `struct event`
};

// See `struct aside`.
struct trace_aside {
    uint32_t after;
    struct trace_event event;
};

// A heap block, whose name begins the names of the objects in it.
struct trace_block {
    const char *name;
    uint64_t size;
    uint32_t worker, stack; // that allocated it
};

// A source file as it was, so that `show` quotes only what the program was built from.
struct trace_source {
    const char *file;
    uint64_t hash;
};

struct trace_letter {
    const char *type;
    uint32_t sender;
};

// See `struct biography`.
struct trace_worker {
    int32_t parent;
    uint32_t ordinal;
    const char *routine;
    uint32_t created_at;
    bool finished, blocked, removed;
    int32_t awaited;
    struct trace_step pending;
    bool idle;
    const char *state;
    uint32_t letter_count;
    GArray *inbox; // of struct trace_letter: the oldest of them
};

// One side of a race or a use after free: see `struct witness`.
struct trace_witness {
    int32_t worker;
    struct trace_step step;
    uint64_t size, after;
    GArray *locks; // of uint32_t, each an object
};

struct trace_failure {
    const char *kind, *message;
    int32_t worker, status;
    uint32_t stack;
    uint32_t place;     // the frame to point at
    const char *source; // the text of its line

    // Under a test framework: the test, what its failed check said, and the events that it spans.
    const char *test, *detail;
    uint32_t first_event, events_after;
};

struct trace_extent {
    uint64_t choices, preemptions;
};

struct trace {
    GArray *command; // of const char *, ended by NULL
    const char *directory;
    const char *executable, *build_id; // of the binary that ran, which a script may have started
    bool plain; // it was not instrumented, so its loads and stores are unseen
    struct model model;
    GArray *removals, *pins; // of struct removal and struct pin: what `heddle minimize` changed
    GBytes *input, *output;

    const char *strategy;
    uint64_t seed, schedule;
    struct trace_extent shrunk_from; // of the run that was found; zero if this is that run
    const char *doubt; // why the failure did not replay, in which case events have no steps
    struct trace_failure failure;

    GArray *operations; // of const char *
    GArray *objects;    // of const char *
    GArray *labels;     // of const char *
    GArray *frames;     // of struct frame
    GArray *stacks;     // of GArray * of uint32_t, each a frame, innermost first
    GArray *sites;      // of struct trace_site
    GArray *blocks;     // of struct trace_block
    GArray *sources;    // of struct trace_source
    GArray *workers;    // of struct trace_worker, by serial number
    GArray *witnesses;  // of struct trace_witness: none, or the later and then the earlier
    GArray *events;     // of struct trace_event, one for each choice
    GArray *asides;     // of struct trace_aside, in order
};

// A trace with every table empty.
struct trace *trace_new(void);
void trace_free(struct trace *trace);
DEFINE_SCOPED(trace, trace_free)

#define trace_command(trace) ((const char *const *)(trace)->command->data)
#define trace_operation(trace, index) g_array_index((trace)->operations, const char *, index)
#define trace_object(trace, index) g_array_index((trace)->objects, const char *, index)
#define trace_label(trace, index) g_array_index((trace)->labels, const char *, index)
#define trace_frame(trace, index) (&g_array_index((trace)->frames, struct frame, index))
#define trace_stack(trace, index) g_array_index((trace)->stacks, GArray *, index)
#define trace_site(trace, index) (&g_array_index((trace)->sites, struct trace_site, index))
#define trace_worker(trace, index) (&g_array_index((trace)->workers, struct trace_worker, index))
#define trace_witness(trace, index)                                                                \
    (&g_array_index((trace)->witnesses, struct trace_witness, index))
#define trace_event(trace, index) (&g_array_index((trace)->events, struct trace_event, index))
#define trace_aside(trace, index) (&g_array_index((trace)->asides, struct trace_aside, index))

// The step's stack, or if none was taken, that of its site.
uint32_t trace_step_stack(const struct trace *trace, const struct trace_step *step);

// The innermost frame in the user's own code, or failing that the innermost one; 0 if it is empty.
uint32_t trace_stack_place(const struct trace *trace, uint32_t stack);
uint32_t trace_step_place(const struct trace *trace, const struct trace_step *step);

// "lock accounts[2].lock", or "send Vote to 1.2".
char *trace_step_text(const struct trace *trace, const struct trace_step *step);

// "1.2.1", interned. A very long ancestry is cut short.
const char *trace_worker_name(const struct trace *trace, uint32_t serial);

// "1.2 consumer".
char *trace_worker_title(const struct trace *trace, uint32_t serial);

// For each worker, the one that keeps it blocked, or NO_WORKER.
int32_t *trace_awaited(const struct trace *trace);

// A worker in a cycle of workers that wait for each other, or NO_WORKER.
int32_t trace_find_cycle(const struct trace *trace, const int32_t *awaited);

uint64_t trace_preemptions(const struct trace *trace);
