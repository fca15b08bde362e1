#include "runtime/machine/libc.h"

#include "runtime/machine/link.h"

#include <dlfcn.h>

void *libc_symbol(const char *name) {
    // A handle from dlopen would have libc initialised early, before it knows the environment.
    void *symbol = dlsym(RTLD_NEXT, name);
    if (!symbol)
        link_break("the program's C library is not glibc 2.35 or later", 0);
    return symbol;
}
