// poll, select and epoll.
#pragma once

#include "runtime/engine/engine.h"
#include "runtime/posix/system/call.h"

call_handler poll_list, poll_sets, poll_control, poll_events;

// The widest reach of the descriptors in an epoll set.
enum outside poll_reach(int set, enum outside (*reach_of)(int number));
