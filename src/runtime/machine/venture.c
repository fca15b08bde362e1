#include "runtime/machine/venture.h"

#include <setjmp.h>
#include <stdbool.h>

static jmp_buf escape;
static volatile bool is_venturing;

void venture_call(void (*function)(void *), void *argument) {
    is_venturing = true;
    if (!_setjmp(escape))
        function(argument);
    is_venturing = false;
}

void venture_recover(void) {
    if (is_venturing)
        _longjmp(escape, 1);
}
