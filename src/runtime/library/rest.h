// How members wait, and who is left with something to do.
#pragma once

#include "runtime/library/member.h"

void rest_begin_run(void);

// Count the created workers.
void rest_add_worker(void);
void rest_remove_worker(void);

// Waits to take the announced step, starting out `enabled` or not.
enum wake rest_wait(struct member *self, bool enabled, uint64_t deadline);

// For a member that is in rest_wait. Once it is enabled, its deadline no longer counts.
void rest_enable(struct member *member);
void rest_disable(struct member *member);

// Waits until every created worker is complete or idle. Any other that cannot go on is stuck, and
// that ends the run in a deadlock.
void rest_await_end(uintptr_t site);
