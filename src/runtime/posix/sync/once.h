#pragma once

#include "runtime/posix/thread/thread.h"

void once_run(pthread_once_t *once, void (*routine)(void), uintptr_t site);
