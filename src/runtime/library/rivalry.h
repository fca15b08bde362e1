// Which sends and receives conflict, for an exhaustive search.
//
// Two sends to one inbox conflict only if a receive could tell their order: they have the same key,
// or some receive on that inbox takes both types with any key. Which types those are is learned as
// receives happen. A receive just follows the send that it takes, unless it can give up, and then
// it conflicts with them all.
#pragma once

#include "runtime/library/member.h"

void rivalry_of_send(heddle_id receiver, const struct letter *letter);

// `letter` is NULL if it gave up.
void rivalry_of_receive(heddle_id receiver, const struct heddle_pattern *pattern, bool can_give_up,
                        const struct letter *letter);
