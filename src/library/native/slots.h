// Workers' records, by id.
#pragma once

#include "library/native/worker.h"

// A locked record with an id that is new. Its other fields are as its last worker left them.
struct worker *slots_take(void);
void slots_give_back(struct worker *worker);

// The only record that can have this id, or NULL.
struct worker *slots_find(heddle_id id);
