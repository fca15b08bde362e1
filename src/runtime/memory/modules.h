// The executable and its libraries: which are instrumented, and where in them an address is.
#pragma once

#include "runtime/machine/base.h"

enum module_kind { MODULE_NONE, MODULE_PROGRAM, MODULE_C_RUNTIME, MODULE_CXX_RUNTIME };

enum module_kind modules_kind(uintptr_t address); // of code
enum module_kind modules_kind_of_data(uintptr_t address);

// The address as a *location* (see `struct model`), or 0 if it is in no module.
uint64_t modules_locate(uintptr_t address);

// NULL, or a phrase that names some code of the program's that is not instrumented.
const char *modules_gap(void);
