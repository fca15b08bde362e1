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

void libc_prepare(void) {
    extern HIDDEN struct libc_function __start_libc_functions[], __stop_libc_functions[];
    for (struct libc_function *each = __start_libc_functions; each < __stop_libc_functions; each++)
        each->address = libc_symbol(each->name);
}
