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

// Gives the running worker's step a result. It may be called in a search.
void story_set_value(uint64_t value);

// Records where each unfinished worker stands.
void story_end(void);
