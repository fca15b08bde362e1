// A thread's attributes: its stack, name and scheduling policy. A policy is remembered and has no
// effect, since on several cores no priority keeps another thread from running.
#pragma once

#include "runtime/posix/system/call.h"
#include "runtime/posix/thread/thread.h"

// Learns glibc's defaults.
void attributes_boot(void);

// The stack that `attributes`, which may be NULL, asks for.
void attributes_request(const pthread_attr_t *attributes, struct fiber_request *request);

// Give a new thread what it takes from the running one, and then from its attributes.
void attributes_inherit(struct worker *worker);
void attributes_apply(const pthread_attr_t *attributes, struct worker *worker);

// The CPU on which the running thread seems to be.
unsigned attributes_cpu(void);

// Says PR_GET_NAME and PR_SET_NAME, and the sched_* calls, of a thread.
call_handler attributes_name, attributes_scheduling;
