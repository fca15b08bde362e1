// Sockets. One whose peer is in this process is under control; any other is part of the outside.
#pragma once

#include "runtime/engine/engine.h"
#include "runtime/posix/system/call.h"

call_handler sockets_bind, sockets_accept, sockets_connect;

// Records the result of a call that opens a socket, and returns it.
long sockets_add(long result);

// Whether anything outside the process could make the socket ready.
enum outside sockets_reach(int number);
