// A system call of the program's, caught by the guard or by a wrapper.
#pragma once

#include "runtime/machine/kernel.h"

#include <errno.h>

struct call {
    long number, a, b, c, d, e, f;
    uintptr_t site;
    ucontext_t *trap; // NULL if a wrapper caught it
};

// Returns as the kernel does, so an error is a negative error number.
typedef long call_handler(struct call *call);

// Serves any call.
call_handler call_dispatch;

// The same for one made by a bare instruction or by `syscall`, which may be no cancellation point.
call_handler call_dispatch_raw;
extern HIDDEN uintptr_t call_latest_raw_site;

// Has the kernel serve it as it stands. If it blocks there, other workers run meanwhile.
call_handler call_pass;

// Fails a call with ENOSYS, and records a caveat that names `what`.
long call_refuse(const char *what);

// The registers with which the child of a trapped clone starts.
void call_child_registers(const struct call *call, gregset_t registers);

// Turns the kernel's convention into libc's.
INLINE long call_return(long result) {
    if (LIKELY(!kernel_failed(result)))
        return result;
    errno = (int)-result;
    return -1;
}

// For wrappers: SYSTEM_CALL(read, descriptor, buffer, size) has the kernel's result.
#define SYSTEM_CALL(...) SYSTEM_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_CALL_PADDED(name, a, b, c, d, e, f, ...)                                            \
    call_dispatch(&(struct call){SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d),           \
                                 (long)(e), (long)(f), CALLER, NULL})
