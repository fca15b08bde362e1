// Files, which pass through to the kernel, and the calls that open, copy and close descriptors.
// Each is a step, since threads share files as they share memory.
#pragma once

#include "runtime/posix/system/call.h"

call_handler files_open, files_create, files_close, files_close_range, files_duplicate;
call_handler files_control; // fcntl and ioctl
call_handler files_use;     // any other call on the descriptor `call->a`
call_handler files_inspect; // any unknown call
call_handler files_look;    // one that asks about the path `call->a`
call_handler files_look_at; // or about `call->b`
call_handler files_alter;   // one that changes the file system

// The run leaves a mark that parallel jobs could trip over.
void files_note_effect(void);
