// Partial control: the world outside the process, which Heddle can only wait for.
#pragma once

#include "runtime/engine/engine.h"

// `host.listen`.
enum outside outside_listen(uint64_t nanoseconds, bool insist);

// The run has mapped memory that a child could write, or any process if it is `from_file`.
void outside_note_shared_memory(bool from_file);
bool outside_shares_memory(void);

// The running worker looked for something from outside without blocking, and may be spinning.
void outside_note_poll(enum outside reach);
