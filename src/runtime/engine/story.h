// What a replay collects for the report. A search calls none of this.
#pragma once

#include "runtime/engine/worker.h"

void story_begin(void);

// The running worker has announced a step, or has created or become a finished worker.
void story_note_stack(const struct worker *worker);
void story_add_worker(const struct worker *worker, uintptr_t routine);
void story_finish_worker(const struct worker *worker);

// These precede the logging of their choice.
void story_add_step(const struct worker *worker, bool last_could_go_on);
void story_add_choice(choice entry);

// Hides the values chosen since the latest step, from choice number `first` on: they were for an
// operation that is removed, or whose label shows them.
void story_hide_choices(uint64_t first);

// Something that the running worker does within its step. The caller may add a stack and values.
struct event *story_add_aside(struct step step);

// The running worker's stack, as an index into `story.stacks`; 0 if there is no room. Given a
// `site`, it saves the cost of unwinding, and enters a stack of that alone.
uint32_t story_stack(uintptr_t site);

// Calls a function that reads the program's memory, and abandons it if that faults.
void story_venture(void (*function)(void *), void *argument);

// Whether the run is near enough to its start or its end for costly details to be worth taking.
bool story_is_detailed(void);

// Gives the running worker's step a result. It may be called in a search.
void story_set_value(uint64_t value);
void story_add_flags(uint32_t flags);

// The result of an aside, or with NULL of the step, is what its object of up to eight bytes holds
// at the next story_settle_value, or else when the step is over.
void story_await_value(struct event *aside);
void story_settle_value(void);

// These do the same for the library's steps: see `struct event`. A new worker's title may be NULL,
// and so may the name of the monitor that is in a state.
void story_set_object(uintptr_t object);
void story_set_label(const char *label);
void story_set_cause(uint64_t index);
void story_add_state(const char *monitor, const char *state);
void story_title_worker(const struct worker *worker, const char *title);

// Where a string is in `story.text`; 0 if it is NULL or there is no room.
uint32_t story_text(const char *text);

// If set, story_end calls it last.
extern HIDDEN void (*story_epilogue)(void);

// Records where each unfinished worker stands.
void story_end(void);
