// Inboxes. A send is one OP_SEND step and a receive one OP_RECEIVE step, both on the inbox's
// object.
#pragma once

#include "runtime/library/member.h"

void mailbox_begin_run(void);
void mailbox_open(struct member *member);

// Frees the running member's messages.
void mailbox_close(struct member *self);

struct heddle_message *mailbox_receive(struct member *self, const struct heddle_pattern *pattern,
                                       uint64_t timeout, uintptr_t site);
