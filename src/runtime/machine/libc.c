#include "runtime/machine/libc.h"

#include "runtime/machine/link.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

void *libc_symbol(const char *name) {
    static void *libc;
    if (!libc)
        libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = libc ? dlsym(libc, name) : NULL;
    if (!symbol)
        link_break("the program's C library is not glibc 2.34 or later", 0);
    return symbol;
}
