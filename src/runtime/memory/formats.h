// The strings that a call of the printf family reads.
#pragma once

#include "runtime/machine/base.h"

#include <stdarg.h>

// Checks each `%s` argument, up to the first conversion that is not understood.
void formats_check(const char *format, va_list arguments, uintptr_t site);
