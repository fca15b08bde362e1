#include "tickets.h"

#include <stdatomic.h>

static atomic_int next;

int tickets_take(void) {
#ifdef BUGGY
    int ticket = next;
    next = ticket + 1;
    return ticket;
#else
    return next++;
#endif
}
