// The system calls that concern signals.
#pragma once

#include "runtime/posix/system/call.h"

#include <sys/uio.h>

call_handler signal_set_action, signal_set_mask, signal_set_stack, signal_get_pending;
call_handler signal_send, signal_suspend, signal_accept;

// A signalfd is an eventfd that is kept readable while one of its signals is pending.
call_handler signal_open_descriptor;
long signal_read_descriptor(const struct call *call, int index, struct iovec buffer);
void signal_update_descriptors(void);
