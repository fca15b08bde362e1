// What a program can learn about its process and its machine, which is the same in every run.
#pragma once

#include "runtime/posix/system/call.h"

// The process id that the program sees.
int32_t identity_process(void);

// Between that and the kernel's, which other processes know it by.
int32_t identity_to_real(int32_t id);
int32_t identity_from_real(int32_t id);

// In a forked child, which goes by its real id.
void identity_become_child(void);

// `path`, or in `buffer` its equivalent if it lies in this process's folder of /proc.
const char *identity_resolve_path(const char *path, char *buffer, size_t bytes);

// Returns `bytes`.
long identity_fill_random(void *buffer, size_t bytes);

call_handler identity_query, identity_random;
call_handler identity_pass; // a call that names a process
