// The calls that move data through descriptors.
#pragma once

#include "runtime/posix/system/call.h"

call_handler transfer_read, transfer_write;
call_handler transfer_batch;   // recvmmsg and sendmmsg
call_handler transfer_between; // sendfile and its kin
